"""Run the read stage on bytes or records, and build small inputs for it."""

import json
import tempfile
from pathlib import Path

from spansite.model.problems import Problem
from spansite.model.spans import RawSpan
from spansite.read import find_inputs, read_chunk, split

SAMPLES = Path(__file__).parent / "data" / "traces"
TRACE, SPAN, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7", "53995c3f42cd8ad8"
ISO, NS = "2026-05-09T10:00:00Z", 1_778_320_800 * 10**9


def chunks_of(path, scratch):
    return [chunk for each in find_inputs([path], scratch) for chunk in split(each, scratch)]


def read(content, named=True):
    """Every item in a file that holds these bytes, this text, or this value as JSON."""
    if not isinstance(content, bytes | str):
        content = json.dumps(content)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
        path = Path(folder, "input")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        chunks = chunks_of(path if named else path.parent, Path(scratch))
        return [item for chunk in chunks for item in read_chunk(chunk)]


def spans(content):
    items = read(content)
    assert [item for item in items if not isinstance(item, RawSpan)] == []
    return items


def only_span(content):
    (span,) = spans(content)
    return span


def problems(items):
    return [(item.name, item.severity, item.line) for item in items if isinstance(item, Problem)]


def span_ids(items):
    return [item.span_id for item in items if isinstance(item, RawSpan)]


def sample(name):
    return (SAMPLES / name).read_bytes()


def flat(span_id="s", **fields):
    return {"trace_id": "t", "span_id": span_id, "name": "agent.run"} | fields


def lines(*records):
    return "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records)


def otlp_span(**fields):
    return {"traceId": TRACE, "spanId": SPAN, "name": "chat"} | fields


def otlp(*spans):
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]}
    group = {"scope": {"name": "lib"}, "spans": list(spans)}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [group]}]}
