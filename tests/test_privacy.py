"""A marker is planted in every field and attribute, and looked for in everything that comes out."""

import itertools
import random
import re
import zipfile
from urllib.parse import unquote

import pytest
from msgspec import inspect
from sites import START, flat, run, text_of, write_lines

from spansite.model.results import Result
from spansite.model.spans import RawSpan
from spansite.normalise.vocabulary import FIELDS
from spansite.pipeline import gather

# What is published on purpose, once scrubbed. Any other field, such as a new one, must be withheld.
NAMES = {
    *("RawSpan.trace_id", "RawSpan.span_id", "RawSpan.parent_id", "RawSpan.name", "RawSpan.scope"),
    *("Link.trace_id", "Link.span_id", "Weighed.sentence", "Weighed.span_id"),
    *("Result.run", "Result.case_id", "Result.execution_id", "Result.trace_id", "Result.span_id"),
    *("key", "model", "response_model", "session_id"),
    *(field for field, row in FIELDS.items() if row.safe == "name" or field.endswith("_version")),
}
SPAN_NAMES = "agent.run model.call tool.call retrieval.search policy.check state.update"
SECRETS = ("{}@example.com", "sk-proj-{}Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4f")


class Planter:
    """Makes values for any type, and remembers where each marker went."""

    def __init__(self, secrets_everywhere=False):
        self.secrets_everywhere, self.places = secrets_everywhere, {}
        self.random = random.Random(7)

    def text(self, place):
        marker = f"zq{len(self.places)}x"
        self.places[marker] = place
        if place in NAMES or self.secrets_everywhere:
            return self.random.choice(SECRETS).format(marker)
        return f"Plain {marker} words"

    def value(self, kind, place):
        match kind:
            case inspect.StructType(cls=cls, fields=fields):
                return cls(
                    **{f.name: self.value(f.type, f"{cls.__name__}.{f.name}") for f in fields}
                )
            case inspect.UnionType(types=[first, *_]):
                return self.value(first, place)
            case inspect.DictType(value_type=inner):
                return {self.text("key"): self.value(inner, place)}
            case inspect.VarTupleType(item_type=inner):
                return (self.value(inner, place),)
            case inspect.StrType():
                return self.text(place)
            case inspect.AnyType():
                return [self.text(place), {self.text(place): self.text(place)}]
            case inspect.LiteralType(values=values):
                return values[-1]
        return {inspect.IntType: 1, inspect.FloatType: 0.5, inspect.BoolType: False}[type(kind)]

    def make(self, cls):
        return self.value(inspect.type_info(cls), "")

    def vocabulary(self):
        """Attributes that between them use every name, one of each field at a time."""
        names = (
            [(f, name) for name in f"{r.names} {r.deprecated}".split()] for f, r in FIELDS.items()
        )
        for some in itertools.zip_longest(*names):
            yield {_key(name): self.text(field) for field, name in filter(None, some)}

    def found_in(self, text):
        return sorted({self.places[m.lower()] for m in re.findall(r"(?i)zq\d+x", unquote(text))})


def _key(name):
    return name.rpartition(":")[2].replace(".N.", ".0.").replace("*", "message.content")


def planted_trace(planter):
    root = planter.make(RawSpan)
    root.start_ns, root.end_ns = START * 10**9, (START + 9) * 10**9
    spans = [root]
    for attributes in planter.vocabulary():
        for name in SPAN_NAMES.split():
            span = planter.make(RawSpan)
            span.trace_id, span.parent_id, span.name = root.trace_id, root.span_id, name
            span.start_ns, span.end_ns = root.start_ns + len(spans), root.end_ns
            span.status, span.attributes, span.resource = "error", attributes, attributes
            span.events[0].attributes = span.links[0].attributes = attributes
            spans.append(span)
    return spans


def planted_items(planter):
    """Two runs of one case, so that there is a comparison, a diff and a broken case to publish."""
    items, case_id = [], planter.text("Result.case_id")
    for verdict in ("passed", "failed"):
        spans, result = planted_trace(planter), planter.make(Result)
        result.case_id, result.verdict, result.execution_id = case_id, verdict, ""
        result.trace_id, result.span_id = spans[0].trace_id, ""
        unlinked = planter.make(Result)
        unlinked.run, unlinked.verdict, unlinked.evidence = result.run, "errored", None
        items += [*spans, result, unlinked]
    return items


def everything_published(items, folder, monkeypatch, *flags):
    monkeypatch.setattr(gather, "read_chunk", lambda *_: iter(items))
    source, out = write_lines(folder / "in.jsonl", [flat("t", "s")]), folder / "out"
    results = [item for item in items if isinstance(item, Result)]
    baseline, trace_id = results[0].run, results[-2].trace_id
    commands = [
        (0, "build", "-o", out / "site", *flags),
        (0, "stats"),
        (1, "check", "--markdown", out / "check.md", "--base-url", "https://example.org"),
        (0, "export", trace_id, "-o", out / "trace.html", *flags),
        (0, "export", trace_id, "-o", out / "trace.zip", *flags),
    ]
    printed = []
    for exit_code, *command in commands:
        done = run(*command, source, "--baseline", baseline)
        assert done.exit_code == exit_code, done.output
        printed.append(done.output)
    zipfile.ZipFile(out / "trace.zip").extractall(out / "bundle")
    return "\n".join([text_of(out), *printed])


@pytest.mark.parametrize(
    ("secrets_everywhere", "flags"), [(False, ()), (True, ()), (True, ("--show-content",))]
)
def test_no_marker_is_published(secrets_everywhere, flags, tmp_path, monkeypatch):
    planter = Planter(secrets_everywhere)
    published = everything_published(planted_items(planter), tmp_path, monkeypatch, *flags)
    assert planter.found_in(published) == []


def test_the_markers_would_be_seen_if_they_were_published(tmp_path, monkeypatch):
    planter = Planter()
    items = planted_items(planter)
    found = planter.found_in(everything_published(items, tmp_path, monkeypatch, "--show-content"))
    assert {"RawSpan.attributes", "Event.name", "Link.attributes", "Result.reason"} <= set(found)
    assert {"input_messages", "tool_arguments", "user_id"} <= set(found)


def built_with_ids(folder, secret):
    """The secret is the id or name of everything that has one."""
    ids = {"eval.execution_id": secret, "session.id": secret, "tool.args_hash": secret}
    links = [{"trace_id": secret, "span_id": secret}]
    spans = [
        flat(secret, secret, attributes=ids),
        flat("t", "s", at=5, attributes=ids, links=links),
    ]
    results = [
        {"run": name, "case_id": secret, "trace_id": secret, "passed": name == "baseline"}
        for name in ("baseline", secret)
    ]
    inputs = write_lines(folder / "s.jsonl", spans), write_lines(folder / "r.jsonl", results)
    out = folder / "out"
    run("build", *inputs, "-o", out / "site")
    run("check", *inputs, "--markdown", out / "check.md", "--base-url", "https://example.org")
    run("export", secret, *inputs, "-o", out / "trace.zip")
    assert len(list(out.iterdir())) == 3
    return text_of(out)


def test_nothing_published_depends_on_a_scrubbed_id(tmp_path):
    """So no file name, hash or order can confirm a guess at one."""
    one = built_with_ids(tmp_path / "one", "ann@example.com")
    assert one == built_with_ids(tmp_path / "other", "zed@example.org")


@pytest.mark.parametrize("flags", [(), ("--show-content",)])
def test_no_local_path_is_published(flags, tmp_path):
    home, out = "/home/zqjane/models", tmp_path / "out"
    attributes = {"model": f"{home}/m.gguf", "code.filepath": f"{home}/a.py", "input_tokens": 1}
    span = flat("t", "s", name="model.call", attributes=attributes, status_message=f"in {home}")
    folder = tmp_path / "zqjane"
    write_lines(folder / "spans.jsonl", [span, "not a record"])
    for name in ("baseline", "next"):
        write_lines(folder / f"{name}.jsonl", [{"case_id": "a", "trace_id": "t", "passed": True}])
    write_lines(folder / "lost.jsonl", [{"case_id": "a", "trace_id": "gone", "passed": True}])
    for command in (
        ("build", "-o", out / "site", *flags),
        ("check", "--markdown", out / "check.md"),
        ("export", "t", "-o", out / "trace.zip", *flags),
    ):
        assert run(*command, folder, "--keep-going").exit_code == 0
    assert "zqjane" not in text_of(out)
    assert tmp_path.name not in text_of(out)
