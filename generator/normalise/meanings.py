"""What producers' values and span names mean, and what the audit expects of each span."""

import re
from typing import Literal, NamedTuple, TypeVar

from ..model.spans import Finish, Kind, Status

T = TypeVar("T")


def _by_word(table: dict[T, str]) -> dict[str, T]:
    return {word: meaning for meaning, words in table.items() for word in words.split()}


# Values of `span_type` and `operation`, in lower case.
KINDS: dict[str, Kind] = _by_word(
    {
        "workflow": "invoke_workflow workflow",
        "agent": """invoke_agent agent interaction ai.generatetext ai.streamtext ai.generateobject
            ai.streamobject""",
        "model": """chat text_completion generate_content llm chat_model generation completion
            acompletion responses aresponses call_llm llm_request chat.completions
            chat.streaming_completions text.completions ai.generatetext.dogenerate
            ai.streamtext.dostream ai.generateobject.dogenerate ai.streamobject.dostream""",
        "embedding": "embeddings embedding aembedding ai.embed.doembed ai.embedmany.doembed",
        "tool": "execute_tool tool tool_call tools/call ai.toolcall",
        "retrieval": "retrieval retriever retrieve",
        "rerank": "rerank reranker ai.rerank.dorerank",
        "memory": """memory create_memory update_memory upsert_memory search_memory delete_memory
            create_memory_store delete_memory_store""",
        "policy": "guardrail guardrail_check policy",
        "state": "state",
        "approval": "approval tool.blocked_on_user",
        "queue": "queue",
        "evaluator": "evaluator evaluate evaluation scorer",
        "other": """chain task prompt parser create_agent fetch_response plan framework
            tool.execution agent_step ai.embed ai.embedmany ai.rerank""",
    }
)

# Spans that say they are a call, but only gather or wrap the real ones.
NOT_CALLS = frozenset({"execute_tool (merged)", "execute_tool (merged tools)"})


class Named(NamedTuple):
    """`expects` lists fields, with `|` between those of which one is enough."""

    pattern: str
    kind: Kind
    expects: str = ""


# For spans that state no kind; the first match wins. A group is the tool's or agent's name.
SPAN_NAMES = (
    Named(r"agent[._]run", "agent", "run_id agent_version session_id"),
    Named(r"model\.embed\w*", "embedding", "model input_tokens"),
    Named(r"model\..+|model_call", "model", "model input_tokens output_tokens prompt_version"),
    Named(
        r"(?:agent\.)?tool[._]call|tool\.(.+)", "tool", "tool_name tool_arguments_hash tool_status"
    ),
    Named(r"retrieval\.rerank\w*", "rerank", "retrieved_k|documents"),
    Named(r"retrieval\..+", "retrieval", "retrieved_k|documents"),
    Named(r"policy[._]check", "policy", "policy_version policy_decision risk_level"),
    Named(r"state[._]update", "state", "state_version status_from status_to"),
    Named(r"approval[._]wait", "approval", "approval_id approver_role approval_result"),
    Named(r"queue[._]wait", "queue"),
    Named(r"guardrail\..+", "policy"),
    Named(r"memory\..+", "memory"),
    Named(r"evaluator: .+", "evaluator"),
    Named(r"rerank(?:\..+)?", "rerank"),
    Named(r"(?:execute_tool|anthropic\.tool_use|tools/call|running tool:?)(?: (.+))?", "tool"),
    Named(r"invoke_agent(?: (.+))?|agent run", "agent"),
    Named(r"invoke_workflow(?: .+)?", "workflow"),
)

# Of spans that follow the GenAI conventions, and of those in any other dialect.
CONVENTIONS_EXPECT: dict[Kind, str] = {
    "model": "operation provider model input_tokens output_tokens",
    "embedding": "operation provider model",
    "tool": "operation tool_name",
    "agent": "operation",
    "workflow": "operation",
    "retrieval": "operation",
}
OTHERS_EXPECT: dict[Kind, str] = {"model": "model input_tokens output_tokens"}
EXPECTED_TOGETHER = ("recall_hit", "match_type")

FINISHES: dict[str, Finish] = _by_word(
    {
        "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded",
        "filtered": """content_filter content_filtered safety recitation refusal blocklist spii
            prohibited_content guardrail_intervened""",
        "error": "error malformed_function_call",
        "tool_call": "tool_call tool_calls tool_use function_call",
        "stop": "stop end_turn stop_sequence complete completed eos eos_token",
    }
)

# The OpenAI Agents SDK raises on a truncated answer, and records the reason nowhere else.
CUT_OFF = re.compile(r"reason=.max_output_tokens")

# Values of a decision, an approval's result, a tool's status, an error's type or its message.
OUTCOMES: dict[str, Status] = _by_word(
    {
        "denied": """deny denied reject rejected block blocked declined policy_denied policy_blocked
            policy_violation approval_denied approval_rejected guardrail_blocked
            guardrail_triggered guardrail_tripwire_triggered inputguardrailtripwiretriggered
            outputguardrailtripwiretriggered""",
        "cancelled": """cancelled canceled user_cancelled user_canceled cancellederror aborterror
            operationcanceledexception taskcanceledexception cancellationexception""",
        "error": "error failed failure timeout timed_out",
    }
)

NO_ERROR = frozenset({"0", "ok", "none", "false"})  # As an error's type or code.

# Labels of a score that plainly give a verdict.
PASSES = _by_word({True: "pass passed true correct", False: "fail failed false incorrect"})


class Embedded(NamedTuple):
    """A field of a model call that some producers record only inside the JSON of another."""

    field: str
    inside: tuple[str, ...]
    pattern: re.Pattern[str]


# JSON quoted within a message has its quotes escaped, so these match only the outer document.
EMBEDDED = (
    Embedded(
        "finish_reason",
        ("output_messages", "output"),
        re.compile(
            r'"(?:(?:finish|stop|done)_?[rR]eason|incomplete_details": ?\{"reason)": ?"([\w-]+)"'
        ),
    ),
    Embedded("response_id", ("output",), re.compile(r'"id": ?"((?:chatcmpl-|resp_|msg_)[\w-]+)"')),
    Embedded("model", ("parameters",), re.compile(r'"model(?:_name)?": ?"([^"\\]+)"')),
    Embedded(
        "max_tokens",
        ("parameters",),
        re.compile(r'"max_(?:completion_|output_)?tokens": ?"?(\d+)'),
    ),
)


class Miscount(NamedTuple):
    """A producer whose counts differ from the conventions in a way that they do not show."""

    scope: str
    model: str
    fault: Literal["cache apart", "reasoning twice"]


MISCOUNTS = (
    Miscount("openlit.instrumentation.anthropic", "", "cache apart"),
    Miscount("com.anthropic.claude_code", "", "cache apart"),
    # Google ADK through LiteLLM, which is told by the provider before the model's name.
    Miscount("gcp.vertex.agent", r"(?!projects/|models/)\w+/", "reasoning twice"),
)

# Span events that carry one message, with its role.
MESSAGE_EVENTS = {
    "gen_ai.system.message": "system",
    "gen_ai.user.message": "user",
    "gen_ai.assistant.message": "assistant",
    "gen_ai.tool.message": "tool",
}
CHOICE_EVENT = "gen_ai.choice"

# The fields that hold what went into a span, and what came out of it.
ANSWER_FIELDS = ("output_reasoning", "output_text", "output_tool_calls")
INPUT_FIELDS = (
    "system_instructions",
    "input_messages",
    "tool_arguments",
    "query",
    "input_documents",
    "input",
)
OUTPUT_FIELDS = ("output_messages", *ANSWER_FIELDS, "tool_result", "documents", "output")

EXCEPTION_EVENT = "exception"
# Span events whose attributes are read as the span's own.
DETAIL_EVENTS = frozenset(
    {
        "gen_ai.client.inference.operation.details",
        "gen_ai.content.prompt",
        "gen_ai.content.completion",
    }
)
REDACTED = "__REDACTED__"  # OpenInference's stand-in for content that was hidden at source.
CONVENTIONS_PREFIX = "gen_ai."
