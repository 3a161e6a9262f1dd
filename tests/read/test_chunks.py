"""Files as they are saved, wrapped, cut up and broken."""

import gzip
import json
import math
import pickle
import random
import sys

import pytest
from reading import (
    SAMPLES,
    chunks_of,
    flat,
    lines,
    only_span,
    otlp,
    otlp_span,
    problems,
    read,
    sample,
    span_ids,
    spans,
)

from spansite.model.problems import Problem
from spansite.model.results import Result
from spansite.read import limits, pieces, read_chunk

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RECORDS = [flat(f"s{n}", attributes={"note": 'é "x" }\n{ ],'}) for n in range(60)]
TEXT = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
SPANS = [otlp_span(spanId=f"{n + 1:016x}", name='"spans": [{ é') for n in range(60)]
PROTOBUF = gzip.decompress(sample("one-run.otlp.pb.gz"))


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1500)


def framed(*messages):
    return b"".join(len(message).to_bytes(4, "big") + message for message in messages)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.rstrip(),
        TEXT.replace("}\n", "}\r\n\r\n"),
        TEXT.replace("}\n", "}\r"),
        TEXT.replace("}\n", "}"),
        TEXT.replace("}\n", "}\n\ufeff"),
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        gzip.compress(TEXT.encode("utf-16")),
        gzip.compress(TEXT[:999].encode()) + gzip.compress(TEXT[999:].encode()),
        b"".join(zstd.compress(line) for line in TEXT.encode().splitlines(keepends=True)),
        framed(*map(zstd.compress, TEXT.encode().splitlines())),
        "".join(json.dumps(record, indent=4) + "\n" for record in RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=0).encode("utf-8-sig"),
        json.dumps({"spans": RECORDS, "next": None}, indent=2),
    ],
    ids=lambda content: str(len(content)),
)
def test_however_it_is_saved_and_cut_it_holds_the_same_spans(content, small_pieces):
    found = spans(content)
    assert span_ids(found) == [record["span_id"] for record in RECORDS]
    assert all(span.attributes == RECORDS[0]["attributes"] for span in found)


@pytest.mark.parametrize(
    "content",
    [
        PROTOBUF * 3,
        framed(*[PROTOBUF] * 3),
        framed(*[zstd.compress(PROTOBUF)] * 3),
        zstd.compress(framed(*[PROTOBUF] * 3)),
    ],
    ids=["plain", "framed", "framed zstd", "zstd stream"],
)
def test_the_collectors_protobuf_files(content, small_pieces):
    assert spans(content) == spans(PROTOBUF) * 3


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(otlp(*SPANS)),
        json.dumps(otlp(*SPANS), indent=2, sort_keys=True, ensure_ascii=False),
        json.dumps([otlp(*SPANS), otlp(SPANS[0])], indent=1),
        json.dumps(otlp(*SPANS, otlp_span(name="NaN \ud83d", flags=-math.inf))),
        lines(otlp(SPANS[0]), otlp(*SPANS), otlp(SPANS[1])),
    ],
    ids=["compact", "indented", "in a list", "not strict", "one long line"],
)
def test_a_large_document_is_cut_without_changing_it(text, tmp_path, monkeypatch):
    whole = spans(text)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 2500)
    (tmp_path / "t").write_text(text, encoding="utf-8")
    chunks = pickle.loads(pickle.dumps(chunks_of(tmp_path / "t", tmp_path / "scratch")))
    assert len(chunks) > 2
    assert max(chunk.size for chunk in chunks) <= 5000
    assert [item for chunk in chunks for item in read_chunk(chunk)] == whole


def test_results_are_never_cut(tmp_path, small_pieces):
    (tmp_path / "gpt-4.1.jsonl").write_text(lines(*({"case_id": n} for n in range(500))))
    (chunk,) = chunks_of(tmp_path / "gpt-4.1.jsonl", tmp_path / "scratch")
    assert [result.run for result in read_chunk(chunk)] == ["gpt-4.1"] * 500


@pytest.mark.parametrize(
    ("bad", "name"),
    [
        ('{"trace_id": "t", "span_id": oops}', "bad_json"),
        ('{"trace_id": "t", "na', "bad_json"),
        ('{"trace_id": "t",', "bad_json"),
        ("Starting the agent", "bad_json"),
        ({"hello": 1}, "unknown_record"),
        (flat(start_time="soon"), "bad_record"),
        (flat(attributes=7), "bad_record"),
    ],
)
@pytest.mark.parametrize("place", [0, 31, 60])
def test_a_bad_line_is_named_and_costs_only_itself(bad, name, place, small_pieces):
    items = read(lines(*RECORDS[:place], bad, *RECORDS[place:]))
    assert problems(items) == [(name, "error", place + 1)]
    assert len(span_ids(items)) == 60


def test_an_element_of_a_list_has_its_own_line(small_pieces):
    text = json.dumps([*RECORDS, flat(status="puzzled")], indent=2)
    line = text.count("\n", 0, text.rindex("{")) + 1
    assert problems(read(text)) == [("bad_record", "error", line)]


def test_a_last_line_torn_anywhere_is_a_warning():
    first, last = lines(flat()).encode(), '{"name": "交易 }", "a": [true, 1.5], "b": {}}'.encode()
    for length in range(1, len(last)):
        items = read(first + last[:length])
        assert (span_ids(items), problems(items)) == (["s"], [("torn_line", "warning", 2)])


def test_a_torn_batch_of_the_collectors_is_a_warning():
    items = read(framed(PROTOBUF, PROTOBUF)[:-9])
    assert (len(span_ids(items)), problems(items)) == (21, [("torn_line", "warning", None)])


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "content",
    [json.dumps(otlp(*SPANS), indent=1)[:-99], gzip.compress(TEXT.encode())[:-20], PROTOBUF[:-9]],
    ids=["document", "gzip", "protobuf"],
)
def test_a_file_cut_short_is_an_error(content, named):
    assert "error" in [severity for _, severity, _ in problems(read(content, named))]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "# Notes\n",
        "[INFO] started\n",
        b"\x89PNG\r\n\x1a\n\x00\x00",
        {"settings": []},
        lines(*[{"trace_id": "t", "span_id": "s", "name": "app", "message": "a log"}] * 500),
    ],
    ids=lambda content: repr(content)[:20],
)
def test_an_unrecognised_file_is_an_error_only_if_named(content, small_pieces):
    assert problems(read(content)) == [("unrecognised_file", "error", None)]
    assert problems(read(content, named=False)) == [("unrecognised_file", "warning", None)]


def test_logs_are_one_warning():
    assert problems(read(lines(*[{"resourceLogs": []}] * 3))) == [("logs_not_read", "warning", 1)]


def test_metrics_among_traces_are_a_warning():
    items = read(lines(otlp(otlp_span()), {"resourceMetrics": [{}]}))
    assert (problems(items), len(span_ids(items))) == ([("metrics_not_read", "warning", 2)], 1)


def test_results_with_ids_are_not_spans():
    row = {"case_id": "c", "trace_id": "t", "span_id": "s", "name": "n", "started_at": 1e9}
    assert [type(item) for item in read(lines(row))] == [Result]
    assert only_span(flat(case_id="c", attributes={})).attributes == {"case_id": "c"}


@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 1, 100_000])
def test_deep_nesting_is_refused(depth):
    def nested(levels):
        return json.dumps(flat(attributes={"a.b": "?"})).replace(
            '"?"', f"{'[' * levels}1{']' * levels}"
        )

    span, problem = read(lines(nested(limits.MAX_NESTING), nested(depth)))
    assert (span.span_id, problem.line) == ("s", 2)
    assert "nested deeper" in problem.message


def test_a_record_past_the_limit_is_refused(monkeypatch, small_pieces):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 5000)
    items = read(lines(*RECORDS, flat(name="x" * 6000), *RECORDS))
    assert (len(span_ids(items)), problems(items)) == (120, [("bad_record", "error", 61)])


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress, lambda d: framed(zstd.compress(d))])
def test_expansion_past_the_limit_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 5000)
    (problem,) = read(pack(b" " * 2_000_000))
    assert "expands past the limit" in problem.message


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("*.gz")))
def test_a_damaged_file_gives_spans_or_a_problem(name):
    data, rng = gzip.decompress(sample(name)), random.Random(name)
    for _ in range(15):
        at = rng.randrange(len(data))
        damaged = data[:at] + rng.randbytes(rng.randrange(3)) + data[at + rng.choice([1, 9, 999]) :]
        items = read(damaged)
        assert items
        assert all(item.message and item.path for item in items if isinstance(item, Problem))
