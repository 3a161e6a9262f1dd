"""`stats` on the same synthetic records in each format, at two sizes."""

import csv
import io
import json
import random
import subprocess
import time
import zipfile
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import product
from typing import Any, NamedTuple

from google.protobuf.json_format import Parse
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from .builds import Row
from .measure import SPANSITE, Bench
from .shapes import span
from .workload import EPOCH_NS, WORDS, export_request

Record = dict[str, Any]
SIZES = (5000, 50_000)
SPANS_A_TRACE = 10
NOW = datetime.fromtimestamp(EPOCH_NS / 1e9, UTC).isoformat()


class Sample(NamedTuple):
    """A span in the trace formats, and a result in the others."""

    number: int
    question: str
    answer: str

    @property
    def trace_id(self) -> str:
        return f"{self.number // SPANS_A_TRACE + 1:032x}"

    @property
    def span_id(self) -> str:
        return f"{self.number % SPANS_A_TRACE + 1:016x}"

    @property
    def parent_id(self) -> str | None:
        return f"{1:016x}" if self.number % SPANS_A_TRACE else None

    @property
    def attributes(self) -> Record:
        return {"input.value": self.question, "output.value": self.answer}

    @property
    def passed(self) -> bool:
        return self.number % 4 > 0


def otlp(s: Sample) -> Record:
    trace, place = divmod(s.number, SPANS_A_TRACE)
    return span(trace, place + 1, min(place, 1), "step", 0, s.attributes)


def flat(s: Sample) -> Record:
    ids = {"trace_id": s.trace_id, "span_id": s.span_id, "parent_id": s.parent_id}
    return ids | {"name": "step", "start_time": NOW, "end_time": NOW, "attributes": s.attributes}


def python_sdk(s: Sample) -> Record:
    rest = flat(s)
    return {"context": {key: rest.pop(key) for key in ("trace_id", "span_id")}} | rest


def node_sdk(s: Sample) -> Record:
    ids = {"traceId": s.trace_id, "id": s.span_id, "parentId": s.parent_id}
    times = {"timestamp": EPOCH_NS // 1000, "duration": 1000}
    return ids | times | {"name": "step", "attributes": s.attributes}


def go_sdk(s: Sample) -> Record:
    context = {"TraceID": s.trace_id, "SpanID": s.span_id}
    ids = {"SpanContext": context, "Parent": {"SpanID": s.parent_id}}
    pairs = [{"Key": key, "Value": {"Value": value}} for key, value in s.attributes.items()]
    rest = {"Name": "step", "SpanKind": 1, "Status": {"Code": "Unset"}, "Attributes": pairs}
    return ids | rest | {"StartTime": NOW, "EndTime": NOW}


def jaeger(s: Sample) -> Record:
    ids = {"traceID": s.trace_id, "spanID": s.span_id, "parentSpanID": s.parent_id}
    tags = [{"key": key, "value": value} for key, value in s.attributes.items()]
    times = {"startTime": EPOCH_NS // 1000, "duration": 1000}
    return ids | times | {"operationName": "step", "tags": tags}


def zipkin(s: Sample) -> Record:
    ids = {"traceId": s.trace_id, "id": s.span_id, "parentId": s.parent_id}
    times = {"timestamp": EPOCH_NS // 1000, "duration": 1000}
    return ids | times | {"name": "step", "tags": s.attributes}


def langfuse(s: Sample) -> Record:
    ids = {"traceId": s.trace_id, "id": s.span_id, "parentObservationId": s.parent_id}
    said = {"input": s.question, "output": s.answer}
    return ids | said | {"type": "SPAN", "name": "step", "startTime": NOW, "endTime": NOW}


def langsmith(s: Sample) -> Record:
    ids = {"trace_id": s.trace_id, "id": s.span_id, "parent_run_id": s.parent_id}
    said = {"inputs": {"question": s.question}, "outputs": {"answer": s.answer}}
    return ids | said | {"run_type": "chain", "name": "step", "start_time": NOW, "end_time": NOW}


def native(s: Sample) -> Record:
    return {"case_id": f"c{s.number}", "passed": s.passed, "input": s.question, "output": s.answer}


def inspect(s: Sample) -> Record:
    scores = {"match": {"value": "C" if s.passed else "I"}}
    return {
        "id": s.number,
        "input": s.question,
        "output": {"completion": s.answer},
        "scores": scores,
        "started_at": NOW,
        "completed_at": NOW,
    }


def promptfoo(s: Sample) -> Record:
    column = {"provider": {"id": "echo"}, "prompt": {"label": "ask"}, "namedScores": {}}
    said = {"vars": {"question": s.question}, "response": {"output": s.answer}}
    return column | said | {"testIdx": s.number, "success": s.passed}


def pydantic_evals(s: Sample) -> Record:
    said = {"inputs": s.question, "output": s.answer}
    return said | {"name": f"c{s.number}", "assertions": {"right": {"value": s.passed}}}


def deepeval(s: Sample) -> Record:
    return {"input": s.question, "actualOutput": s.answer, "success": s.passed}


def ragas(s: Sample) -> Record:
    return {"user_input": s.question, "response": s.answer, "faithfulness": float(s.passed)}


def langfuse_score(s: Sample) -> Record:
    ids = {"id": f"s{s.number}", "traceId": f"{s.number + 1:032x}", "timestamp": NOW}
    return ids | {
        "name": "right",
        "dataType": "BOOLEAN",
        "value": int(s.passed),
        "comment": s.answer,
    }


def junit(s: Sample) -> str:
    failure = "" if s.passed else f"<failure>{s.question}</failure>"
    return f'<testcase name="c{s.number}">{failure}<system-out>{s.answer}</system-out></testcase>'


def lines(records: Iterable[Record]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def table(records: Iterable[Record]) -> str:
    rows, text = list(records), io.StringIO()
    csv.writer(text).writerows([rows[0], *map(dict.values, rows)])
    return text.getvalue()


def batches(items: list[Any], size: int) -> Iterator[list[Any]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def protobuf(samples: list[Sample]) -> bytes:
    spans = [*map(otlp, samples)]
    for each, key in product(spans, ("traceId", "spanId", "parentSpanId")):
        each[key] = b64encode(bytes.fromhex(each[key])).decode()
    requests = (Parse(export_request(batch), TracesData()) for batch in batches(spans, 500))
    return b"".join(request.SerializeToString() for request in requests)


def archive(samples: list[Sample]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", json.dumps({"eval": {"task": "ask", "model": "echo"}}))
        for sample in samples:
            log.writestr(f"samples/{sample.number}.json", json.dumps(inspect(sample)))
    return data.getvalue()


Writers = dict[str, Callable[[list[Sample]], str | bytes]]
TRACES: Writers = {
    "OTLP JSON Lines": lambda s: "\n".join(
        export_request([*map(otlp, b)]) for b in batches(s, 500)
    ),
    "OTLP protobuf": protobuf,
    "Flat spans": lambda s: lines(map(flat, s)),
    "Python SDK": lambda s: "\n".join(json.dumps(python_sdk(each), indent=4) for each in s),
    "JavaScript SDK": lambda s: lines(map(node_sdk, s)),
    "Go SDK": lambda s: lines(map(go_sdk, s)),
    "Jaeger": lambda s: lines(map(jaeger, s)),
    "Zipkin": lambda s: json.dumps([*map(zipkin, s)]),
    "Phoenix": lambda s: lines(python_sdk(each) | {"span_kind": "CHAIN"} for each in s),
    "Langfuse": lambda s: lines(map(langfuse, s)),
    "LangSmith": lambda s: lines(map(langsmith, s)),
    "MLflow": lambda s: lines(
        {"info": {}, "data": {"spans": [*map(flat, trace)]}} for trace in batches(s, SPANS_A_TRACE)
    ),
}
RESULTS: Writers = {
    "Native JSON Lines": lambda s: lines(map(native, s)),
    "Native CSV": lambda s: table(map(native, s)),
    "Inspect AI": archive,
    "promptfoo": lambda s: lines(map(promptfoo, s)),
    "pydantic-evals": lambda s: json.dumps({"name": "run", "cases": [*map(pydantic_evals, s)]}),
    "DeepEval": lambda s: json.dumps({"metricsScores": [], "testCases": [*map(deepeval, s)]}),
    "Ragas": lambda s: table(map(ragas, s)),
    "Langfuse scores": lambda s: lines(map(langfuse_score, s)),
    "JUnit": lambda s: f"<testsuite>{''.join(map(junit, s))}</testsuite>",
}


def readers(bench: Bench) -> Iterator[Row]:
    rng, path = random.Random(4), bench.folder / "records"
    texts = iter(lambda: " ".join(rng.choices(WORDS, k=30)), None)
    samples = [Sample(number, next(texts), next(texts)) for number in range(SIZES[-1])]

    def stats(content: str | bytes, records: int) -> float:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        start = time.perf_counter()
        figures = json.loads(subprocess.check_output([SPANSITE, "stats", "--json", path]))
        took = time.perf_counter() - start
        if records not in (figures["spans"], sum(run["results"] for run in figures["runs"])):
            raise SystemExit(f"{records} records gave {figures}")
        return took

    for writers in (TRACES, RESULTS):
        times = {
            name: [stats(write(samples[:n]), n) for n in SIZES] for name, write in writers.items()
        }
        first, (_, usual) = next(iter(times.items()))
        for name, (small, large) in times.items():
            growth = f"{large / small:.1f} × the time of a tenth"
            yield name, f"{large / usual:.1f} × {first} ({large:.1f} s); {growth}"
