"""Synthetic input of other shapes than `workload.py`'s, seeded, each with its right answers."""

import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

from .workload import EPOCH_NS, MS, WORDS, attributes, export_request, message

Span = dict[str, Any]


def span(trace: int, number: int, parent: int, name: str, at_ms: int, values: Span) -> Span:
    return {
        "traceId": f"{trace + 1:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": name,
        "startTimeUnixNano": str(EPOCH_NS + (trace * 1000 + at_ms) * MS),
        "endTimeUnixNano": str(EPOCH_NS + (trace * 1000 + at_ms + (90 if parent else 10**6)) * MS),
        "attributes": attributes(values),
    }


def save(out: Path, traces: str, results: list[Span], totals: Counter[str]) -> None:
    (out / "input").mkdir(parents=True)
    (out / "input/traces.jsonl").write_text(traces, "utf-8")
    if results:
        (out / "input/evals.jsonl").write_text("".join(json.dumps(r) + "\n" for r in results))
    (out / "expected.json").write_text(json.dumps(totals))


def rag(out: Path, traces: int, runs: int = 2) -> None:
    """OpenInference retrieval traces of ten spans, all in one JSON document."""
    rng, totals = random.Random(2), Counter[str]()
    spans: list[Span] = []
    results: list[Span] = []

    def text(words: int) -> str:
        return " ".join(rng.choices(WORDS, k=words))

    for trace in range(traces):
        root = {"openinference.span.kind": "CHAIN", "eval.execution_id": f"run-{trace}"}
        spans.append(span(trace, 1, 0, "answer", 0, root | {"input.value": text(12)}))
        found: set[str] = set()
        for hop in range(3):
            ids = [f"doc-{rng.randrange(40)}" for _ in range(4)]
            found.update(ids)
            search = {"openinference.span.kind": "RETRIEVER", "input.value": text(8)}
            for n, id_ in enumerate(ids):
                search[f"retrieval.documents.{n}.document.id"] = id_
                search[f"retrieval.documents.{n}.document.content"] = text(40)
            read, written = rng.randint(400, 2000), rng.randint(20, 300)
            call = {
                "openinference.span.kind": "LLM",
                "llm.model_name": "claude-sonnet-4-5",
                "llm.token_count.prompt": read,
                "llm.token_count.completion": written,
                "llm.input_messages.0.message.role": "user",
                "llm.input_messages.0.message.content": text(80),
                "llm.output_messages.0.message.role": "assistant",
                "llm.output_messages.0.message.content": text(30),
            }
            first, at = 2 + 3 * hop, 300 * hop
            spans += [
                span(trace, first, 1, "search", at, search),
                span(trace, first + 1, first, "GET /index", at, {"http.request.method": "GET"}),
                span(trace, first + 2, 1, "ChatAnthropic", at + 100, call),
            ]
            totals.update(model_calls=1, input_tokens=read, output_tokens=written)
        totals.update(traces=1, spans=10)
        case, run = divmod(trace, runs)
        wanted = f"doc-{case % 40}"
        results.append(
            {
                "run": f"run-{run}" if run else "baseline",
                "case_id": f"q{case}",
                "execution_id": f"run-{trace}",
                "passed": wanted in found,
                "expected_documents": [wanted],
            }
        )
    save(out, export_request(spans), results, totals)


def conversation(out: Path, turns: int) -> None:
    """One session, a trace a turn, each sending all that was said before."""
    rng, history, lines = random.Random(3), [], []
    for turn in range(turns):
        history.append(message("user", " ".join(rng.choices(WORDS, k=8))))
        answer = message("assistant", " ".join(rng.choices(WORDS, k=12)))
        call = {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps(history, ensure_ascii=False),
            "gen_ai.output.messages": json.dumps([answer], ensure_ascii=False),
        }
        root = span(turn, 1, 0, "turn", 0, {"session.id": "long"})
        lines.append(export_request([root, span(turn, 2, 1, "chat", 0, call)]) + "\n")
        history.append(answer)
    save(out, "".join(lines), [], Counter(traces=turns, spans=2 * turns, model_calls=turns))
