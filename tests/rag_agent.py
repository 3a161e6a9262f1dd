"""A synthetic question-answering agent, unlike the demo's: OpenInference, and no `recall_hit`.

It really searches and reranks. Each case meets at most one mishap, and is scored on its answer.
"""

import json
import re

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode
from sites import write_lines

PAGES = {f"kb-{n}": f"The warranty on product p{n} lasts {n + 3} months." for n in range(40)}
MISHAPS = ["none", "typo", "bad rerank", "tool down", "flaky tool", "cut off", "misread", "blocked"]


def listed(prefix, ids):
    return {
        f"{prefix}.{n}.document.{key}": value
        for n, id_ in enumerate(ids)
        for key, value in (("id", id_), ("content", PAGES[id_]))
    }


def answer(tracer, product, mishap):
    """The reply, and the spans by the part that they played."""
    spans = {}

    def step(part, kind, **attributes):
        attributes["openinference.span.kind"] = kind
        with tracer.start_as_current_span(part, attributes=attributes) as span:
            spans[part] = f"{span.get_span_context().span_id:016x}"
            if attributes.get("error.type"):
                span.set_status(StatusCode.ERROR, "timed out")

    step("guard", "GUARDRAIL", **{"policy.decision": "deny" if mishap == "blocked" else "allow"})
    if mishap == "blocked":
        return "I cannot help.", spans
    query = product.replace("p", "q") if mishap == "typo" else product
    found = sorted(PAGES, key=lambda id_: f" {query} " not in PAGES[id_])[:3]
    step("search", "RETRIEVER", **listed("retrieval.documents", found))
    kept = found[::-1][:2] if mishap == "bad rerank" else found[:2]
    step("rerank", "RERANKER", **listed("reranker.output_documents", kept))
    if mishap in ("tool down", "flaky tool"):
        step("stock", "TOOL", **{"tool.name": "stock", "error.type": "Timeout"})
    if mishap != "tool down":
        step("stock", "TOOL", **{"tool.name": "stock", "output.value": "in stock"})
    reply = "Try later." if mishap == "tool down" else PAGES[kept[mishap == "misread"]]
    finish = "length" if mishap == "cut off" else "stop"
    step("llm", "LLM", **{"llm.model_name": "gpt-4o-mini", "llm.finish_reason": finish})
    return reply[:12] if mishap == "cut off" else reply, spans


def record(folder, rng, names_documents):
    """Writes traces and results, and returns the true stage and span of each failure."""
    culprits = {
        "typo": ("retrieval", "search"),
        "bad rerank": ("retrieval", "rerank"),
        "tool down": ("tool", "stock"),
        "cut off": ("generation", "llm"),
        "misread": ("generation", "llm"),
        "blocked": ("policy", "guard"),
    }
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer, rows, true = provider.get_tracer("qa"), [], {}
    for n in range(4, 40):
        mishap, expected = rng.choice(MISHAPS), f"{n + 3} months"
        with tracer.start_as_current_span("qa", attributes={"eval.execution_id": f"e{n}"}):
            reply, spans = answer(tracer, f"p{n}", mishap)
        passed = bool(re.search(rf"\b{expected}", reply))
        row = {"run": "qa", "case_id": f"q{n}", "execution_id": f"e{n}", "passed": passed}
        row |= {"expected": expected, "output": reply}
        rows.append(row | ({"expected_documents": [f"kb-{n}"]} if names_documents else {}))
        if not passed:
            stage, part = culprits[mishap]
            true["qa", f"q{n}"] = (stage, spans[part])
    write_lines(folder / "results.jsonl", rows)
    write_lines(
        folder / "spans.jsonl", [json.loads(s.to_json()) for s in exporter.get_finished_spans()]
    )
    return true
