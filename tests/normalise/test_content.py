import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from normalise.making import CHAT, TOOL, VOCABULARY, content, raw, span

from spansite.model.content import Document, Message, Part
from spansite.model.spans import Event
from spansite.normalise.vocabulary import FIELDS

CALL = Part("tool_call", '{"item":"茶","n":2}', "find", "c1")
SYSTEM = Message("system", (Part("text", "Be brief."),))
USER = Message("user", (Part("text", "Find tea."),))
ANSWER = Message("assistant", (Part("text", "Looking."), CALL))
RESULT = Message("tool", (Part("tool_result", "Found.", "", "c1"),))
CONVERSATION = (SYSTEM, USER, ANSWER, RESULT)

ARGUMENTS = {"item": "茶", "n": 2}
ARGUMENTS_TEXT = '{"item": "\\u8336", "n": 2.0}'
OPENAI_CALL = {"id": "c1", "function": {"name": "find", "arguments": ARGUMENTS_TEXT}}


def says(role, body, key="content", **more):
    return {"role": role, key: body, **more}


def text(words, key="text"):
    return {"type": "text", key: words}


def langchain(kind, body, **more):
    return {"lc": 1, "id": ["langchain", kind], "kwargs": {"content": body, **more}}


OPENING = [says("system", "Be brief."), says("user", "Find tea.")]
OPENAI_ANSWER = says("assistant", "Looking.", tool_calls=[OPENAI_CALL])
ANTHROPIC_ANSWER = says(
    "assistant",
    [text("Looking."), {"type": "tool_use", "id": "c1", "name": "find", "input": ARGUMENTS}],
)
RESPONSES_ANSWER = [
    says("assistant", [{"type": "output_text", "text": "Looking."}], type="message"),
    {"type": "function_call", "id": "f", "call_id": "c1", **OPENAI_CALL["function"]},
]
BEDROCK_ANSWER = says(
    "assistant",
    [{"text": "Looking."}, {"toolUse": {"toolUseId": "c1", "name": "find", "input": ARGUMENTS}}],
)
GEMINI_ANSWER = says(
    "model",
    [{"text": "Looking."}, {"functionCall": {"id": "c1", "name": "find", "args": ARGUMENTS}}],
    "parts",
)
LANGCHAIN_ANSWER = langchain(
    "AIMessage", "Looking.", tool_calls=[{"id": "c1", "name": "find", "args": ARGUMENTS}]
)
CONVENTIONS_ANSWER = says(
    "assistant",
    [
        text("Looking.", "content"),
        {"type": "tool_call", "id": "c1", "name": "find", "arguments": ARGUMENTS},
    ],
    "parts",
)
VERCEL_CALL = {"toolCallId": "c1", "toolName": "find", "input": ARGUMENTS}
VERCEL_RESULT = {"type": "tool-result", "toolCallId": "c1", "output": text("Found.", "value")}
BEDROCK_RESULT = {"toolResult": {"toolUseId": "c1", "content": [{"text": "Found."}]}}
GEMINI_RESULT = {"function_response": {"id": "c1", "response": {"result": "Found."}}}

# A request that holds the whole conversation, and the response that first gave its answer.
EXCHANGES = {
    "conventions": (
        [
            says("system", [text("Be brief.", "content")], "parts"),
            says("user", [text("Find tea.", "content")], "parts"),
            CONVENTIONS_ANSWER,
            says("user", [{"type": "tool_call_response", "id": "c1", "result": "Found."}], "parts"),
        ],
        [CONVENTIONS_ANSWER | {"finish_reason": "tool_call"}],
    ),
    "openai chat": (
        {"messages": [*OPENING, OPENAI_ANSWER, says("tool", "Found.", tool_call_id="c1")]},
        {"choices": [{"index": 0, "message": OPENAI_ANSWER}]},
    ),
    "openai responses": (
        {
            "instructions": "Be brief.",
            "input": [
                OPENING[1],
                *RESPONSES_ANSWER,
                {"type": "function_call_output", "call_id": "c1", "output": "Found."},
            ],
        },
        {"object": "response", "instructions": "Be brief.", "output": RESPONSES_ANSWER},
    ),
    "anthropic": (
        {
            "system": [text("Be brief.")],
            "messages": [
                OPENING[1],
                ANTHROPIC_ANSWER,
                says("user", [{"type": "tool_result", "tool_use_id": "c1", "content": "Found."}]),
            ],
        },
        ANTHROPIC_ANSWER | {"type": "message"},
    ),
    "bedrock": (
        {
            "system": [{"text": "Be brief."}],
            "messages": [OPENING[1], BEDROCK_ANSWER, says("user", [BEDROCK_RESULT])],
        },
        {"output": {"message": BEDROCK_ANSWER}, "stopReason": "tool_use"},
    ),
    "gemini": (
        {
            "config": {"system_instruction": {"parts": [{"text": "Be brief."}]}},
            "contents": [OPENING[1], GEMINI_ANSWER, says("user", [GEMINI_RESULT], "parts")],
        },
        {"candidates": [{"content": GEMINI_ANSWER}]},
    ),
    "langchain": (
        {
            "messages": [
                ["system", "Be brief."],
                {"type": "human", "data": {"content": "Find tea."}},
                LANGCHAIN_ANSWER,
                langchain("ToolMessage", "Found.", tool_call_id="c1"),
            ]
        },
        {"generations": [[{"text": "Looking.", "message": LANGCHAIN_ANSWER}]]},
    ),
}


@pytest.mark.parametrize("write", [json.dumps, copy.deepcopy], ids=["text", "structured"])
@pytest.mark.parametrize("shape", EXCHANGES)
def test_every_shape_gives_the_same_conversation(shape, write):
    request, response = map(write, EXCHANGES[shape])
    call = span(CHAT | {"input.value": request, "output.value": response})
    assert VOCABULARY.content(call).input_messages == CONVERSATION
    assert VOCABULARY.content(call).output_messages == (ANSWER,)
    assert VOCABULARY.asked_tools(call) == (CALL,)


def test_vercel():
    history = [
        *OPENING,
        says("assistant", [text("Looking."), {"type": "tool-call", **VERCEL_CALL}]),
        says("tool", [VERCEL_RESULT]),
    ]
    found = content(
        CHAT
        | {"ai.prompt.messages": json.dumps(history), "ai.response.text": "Looking."}
        | {"ai.response.toolCalls": json.dumps([VERCEL_CALL])}
    )
    assert (found.input_messages, found.output_messages) == (CONVERSATION, (ANSWER,))


def test_flattened_messages():
    prefix = "llm.output_messages.0.message."
    attributes = {
        "gen_ai.prompt.10.role": "user",
        "gen_ai.prompt.10.content": "Find tea.",
        "gen_ai.prompt.9.role": "system",
        "gen_ai.prompt.9.content": '[{"type": "text", "text": "Be brief."}]',
        prefix + "role": "assistant",
        prefix + "contents.0.message_content.type": "text",
        prefix + "contents.0.message_content.text": "Looking.",
        prefix + "tool_calls.0.tool_call.id": "c1",
        prefix + "tool_calls.0.tool_call.function.name": "find",
        prefix + "tool_calls.0.tool_call.function.arguments": ARGUMENTS_TEXT,
    }
    call = span(CHAT | attributes | {"input.value": "the same, with settings"})
    found = VOCABULARY.content(call)
    assert (found.input_messages, found.output_messages) == ((SYSTEM, USER), (ANSWER,))
    assert found.keys == attributes.keys()
    assert VOCABULARY.asked_tools(call) == (CALL,)


def test_the_whole_request_is_preferred_when_attributes_were_dropped():
    attributes = CHAT | {
        "llm.input_messages.1.message.content": "Find tea.",
        "input.value": OPENING,
    }
    assert content(attributes, dropped=3).input_messages == (SYSTEM, USER)


def test_messages_in_events():
    events = (
        Event("gen_ai.system.message", 1, {"content": "Be brief."}),
        Event("gen_ai.user.message", 2, {"gen_ai.event.content": json.dumps(OPENING[1])}),
        Event("gen_ai.choice", 3, {"message": json.dumps(BEDROCK_ANSWER["content"])}),
    )
    found = content(CHAT, events=events)
    assert (found.input_messages, found.output_messages) == ((SYSTEM, USER), (ANSWER,))
    details = Event(
        "gen_ai.client.inference.operation.details", 1, {"gen_ai.input.messages": OPENING}
    )
    assert content(CHAT, events=(details,)).input_messages == (SYSTEM, USER)


def test_instructions_come_first_and_once():
    for messages in (OPENING, OPENING[1:]):
        attributes = {"gen_ai.system_instructions": "Be brief.", "gen_ai.input.messages": messages}
        assert content(CHAT | attributes).input_messages == (SYSTEM, USER)


def test_reasoning_does_not_set_an_answer_apart_from_its_echo():
    blocks = [{"type": "thinking", "thinking": "Hm."}, *ANTHROPIC_ANSWER["content"]]
    thought = Message("assistant", (Part("reasoning", "Hm."),))
    found = content(CHAT | {"output.value": says("assistant", blocks)})
    assert found.output_messages == (thought, ANSWER)


@pytest.mark.parametrize(
    "block",
    [
        {"type": "blob", "modality": "image", "mime_type": "image/png", "content": "AAAA"},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
        {"image": {"format": "png", "source": {"bytes": "AAAA"}}},
        {"inline_data": {"mime_type": "image/png", "data": "AAAA"}},
        {"type": "file", "mediaType": "image/png", "data": "AAAA"},
        {
            "message_content": {
                "type": "image",
                "image": {"image": {"url": "data:image/png;base64,AAAA"}},
            }
        },
    ],
)
def test_images(block):
    [message] = content(CHAT | {"input.value": [says("user", [block])]}).input_messages
    assert message.parts == (Part("image", "data:image/png;base64,AAAA"),)


@pytest.mark.parametrize(
    "answer",
    [
        {"thought": "a", "text": "b"},
        {"reasoning": "a", "verdict": "b"},
        {"message": "a", "code": 1},
        {"role": "clerk", "age": 3},
    ],
)
def test_a_models_own_json_is_shown_whole(answer):
    [message] = content(CHAT | {"output.value": json.dumps(answer)}).output_messages
    assert json.loads(message.parts[0].text) == answer


def test_torn_json_is_read_in_part_or_kept():
    torn = content(CHAT | {"gen_ai.input.messages": json.dumps(OPENING)[:-6]})
    assert torn.input_messages == (SYSTEM, Message("user", (Part("text", "Find t"),)))
    assert not torn.keys
    assert content(CHAT | {"input.value": '[{"ro'}).input_messages[0].parts[0].text == '[{"ro'
    assert content(TOOL | {"input.value": '{"a": "\\u8336\\ud83e\\uded6'}).input == '{"a": "茶🫖'


def test_a_request_with_settings_is_not_fully_represented():
    assert content(CHAT | {"input.value": {"messages": OPENING}}).keys == {"input.value"}
    assert not content(CHAT | {"input.value": {"messages": OPENING, "tools": [1]}}).keys


@pytest.mark.parametrize(
    "result",
    [
        ARGUMENTS,
        json.dumps(json.dumps(ARGUMENTS)),
        {"result": json.dumps(ARGUMENTS)},
        {"content": [text(json.dumps(ARGUMENTS))], "isError": False},
        {"type": "tool", "data": {"content": json.dumps(ARGUMENTS), "tool_call_id": "c1"}},
    ],
)
def test_a_tools_arguments_and_result(result):
    arguments = json.dumps({"args": [], "kwargs": {"result": "x"}})
    found = content(TOOL | {"traceloop.entity.input": arguments, "output.value": result})
    assert (found.input, found.output, found.output_messages) == ('{"result":"x"}', CALL.text, ())


def test_json_within_json_has_no_escapes():
    nested = json.dumps({"page": json.dumps({"item": "茶", "quote": "\x01"}), "n": 1})
    output = content(TOOL | {"output.value": nested}).output
    assert json.loads(json.loads(output)["page"]) == {"item": "茶", "quote": "\x01"}
    assert "茶" in output


def test_documents():
    prefix = "reranker.output_documents.0.document."
    found = content(
        {
            "openinference.span.kind": "RERANKER",
            "reranker.query": "tea",
            "reranker.input_documents": ["doc-1", "Tea is hot."],
            prefix + "id": 7,
            prefix + "content": "Tea.",
            prefix + "metadata": '{"score": 0.0}',
        }
    )
    assert found.input == "tea"
    assert found.input_documents == (Document("doc-1"), Document(text="Tea is hot."))
    assert found.documents == (Document("7", 0.0, "Tea."),)


def test_documents_in_the_output_of_a_retrieval():
    output = {"documents": [{"page_content": "Tea.", "metadata": {"id": "d"}}]}
    assert content({"output": output}, "retrieval.x").documents == (Document("d", None, "Tea."),)
    assert content({"output": "None found."}, "retrieval.x").output == "None found."
    assert not content(TOOL | {"output": output}).documents


def test_input_and_output_unparsed():
    assert span(CHAT | {"input.value": "__REDACTED__"}).raw_input == ""
    tool = span(TOOL | {"tool.args": "a", "output": [1]})
    assert (tool.raw_input, tool.raw_output) == ("a", "[1]")


def test_formatted_name():
    assert VOCABULARY.formatted_name(span({"logfire.msg": "case 1"}, "case {n}")) == "case 1"
    assert VOCABULARY.formatted_name(span({"logfire.msg": "step"})) == ""


@pytest.mark.parametrize("depth", [300, 900, 990, 100_000])
def test_deep_json_does_not_overflow(depth):
    for kind in (CHAT, TOOL):
        call = span(kind | {"input.value": '{"a":' * depth + "1" + "}" * depth})
        assert VOCABULARY.content(call).keys or VOCABULARY.content(call).input_messages


WORDS = st.sampled_from(
    """role content parts type text tool_calls function name id arguments messages message kwargs
    data user assistant tool tool_call image source result value documents metadata score input
    output config system chat function_call reasoning 0 1""".split()
)
SCALARS = WORDS | st.sampled_from(
    [None, True, -1, 2**70, 0.5, float("inf"), "", '"', "[{", "\ud800"]
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner),
    max_leaves=12,
)
KEYS = st.sampled_from(
    [
        name.rpartition(":")[2].replace(".N.", ".0.").replace("*", ending)
        for row in FIELDS.values()
        for name in row.names.split()[:4]
        for ending in (("content", "content.0") if "*" in name else ("",))
    ]
)
ATTRIBUTES = st.dictionaries(KEYS | WORDS, VALUES | VALUES.map(json.dumps), max_size=8)
EVENT_NAMES = st.sampled_from(["gen_ai.choice", "gen_ai.tool.message", "exception"])


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.sampled_from([CHAT, TOOL, {}]), ATTRIBUTES, VALUES, EVENT_NAMES)
def test_no_value_raises_or_is_changed(kind, attributes, value, event):
    attributes = attributes | kind | {"input.value": value, "gen_ai.output.messages": value}
    before = repr(attributes)
    recorded = raw(attributes, resource=attributes, events=(Event(event, 1, attributes),))
    normalised = VOCABULARY.normalise(recorded)
    hash(VOCABULARY.content(normalised))
    for method in ("asked_tools", "missing", "scores", "execution_id"):
        getattr(VOCABULARY, method)(normalised)
    for key, held in attributes.items():
        assert VOCABULARY.publishable(key, held) in (True, False)
    assert repr(attributes) == before


def test_a_server_tool_keeps_its_details():
    search = {"type": "web_search", "query": "tea"}
    found = {"type": "web_search", "hits": 3}
    parts = [
        {"type": "server_tool_call", "id": "w1", "name": "search", "server_tool_call": search},
        {"type": "server_tool_call_response", "id": "w1", "server_tool_call_response": found},
    ]
    answer = json.dumps([says("assistant", parts, "parts")])
    asked, answered = content(CHAT | {"gen_ai.output.messages": answer}).output_messages
    assert asked.parts == (
        Part("tool_call", '{"type":"web_search","query":"tea"}', "search", "w1"),
    )
    assert answered.parts == (Part("tool_result", '{"type":"web_search","hits":3}', "", "w1"),)
