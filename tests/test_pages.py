"""What the site-wide pages say."""

import json
import re

import pytest
from sites import flat, text_of, write_lines

import spansite


@pytest.fixture
def build(tmp_path):
    def build(spans=(), results=()):
        for name, records in (("spans", spans), ("main", results)):
            if records:
                write_lines(tmp_path / f"in/{name}.jsonl", records)
        spansite.build(tmp_path / "in", output=tmp_path / "site")
        return tmp_path / "site"

    return build


def rows_of(page, table):
    markup = page.read_text().partition(f'data-name="{table}"')[2].partition("</table>")[0]
    rows = markup.split("<tr>")[2:]
    return [" ".join(re.sub("<[^>]*>", " ", row).split()) for row in rows]


def test_usage_keeps_things_of_one_name_and_different_kinds_apart(build):
    kinds = {"a": "TOOL", "b": "TOOL", "c": "RETRIEVER"}
    spans = [flat("t", "root", attributes={"gen_ai.agent.name": "help"})]
    for span, kind in kinds.items():
        spans.append(flat("t", span, "root", "find", attributes={"openinference.span.kind": kind}))
    page, times = build(spans) / "usage.html", "0 1.0 s 1.0 s 1.0 s"
    assert rows_of(page, "tool") == [f"find tool 2 {times}", f"find retrieval 1 {times}"]
    assert rows_of(page, "callee") == [f"help {row}" for row in rows_of(page, "tool")]


def test_a_run_with_no_verdicts_does_not_say_that_none_passed(build):
    site = build(results=[{"case_id": "a", "scores": {"judge": 0.5}}])
    assert 'content="1 result, with no verdicts."' in (site / "run/main.html").read_text()


def test_a_span_with_no_name_can_still_be_clicked(build):
    failed = {"name": "", "status": {"code": "error"}, "attributes": {"session.id": "chat"}}
    site = build([flat(f"t{n}", "s", **failed) for n in range(2)])
    assert not re.findall(r'<a href="[^"]*"></a>|\["",(?:null,)?"(?:trace|case)', text_of(site))


def test_ids_are_shortened_only_where_they_are_random(build):
    ids = ["refund-2026-001", "refund-2026-002", "trace_" + "4bf92f35" * 4, "0af76519" * 4]
    site = build([flat(id_, "s", took=9 - n) for n, id_ in enumerate(ids)])
    shown = [row.split()[1] for row in rows_of(site / "index.html", "slowest traces")]
    assert shown == ["refund-2026-001", "refund-2026-002", "trace_4bf92f35", "0af76519"]


def test_a_conversation_that_records_no_tokens_does_not_show_zero(build):
    site = build([flat(f"t{n}", "s", attributes={"session.id": "chat"}) for n in range(2)])
    data = re.search('application/json">(.*?)</script>', (site / "conversations.html").read_text())
    ((cells, *_),) = json.loads(data[1])["rows"]["items"]
    assert [cell[0] for cell in cells[-3:]] == ["2", "–", "–"]
