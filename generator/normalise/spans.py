"""Turns a raw span into a normalised one. This runs on every span, so it parses no messages."""

import re
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import cast

from msgspec.structs import astuple

from ..model.spans import Attributes, Facts, Finish, RawSpan, Span
from . import settled
from .classify import finish_of, kind_of, named, status_of
from .index import Found, Index, Plan, apply
from .meanings import CHOICE_EVENT, CUT_OFF, EMBEDDED, EXCEPTION_EVENT, MESSAGE_EVENTS, NO_ERROR
from .payloads import attributes_of, unparsed
from .usage import members, stated_cost, usage_of
from .values import CONVERTERS, encoded, to_text
from .vocabulary import FIELDS

_RAW_FIELDS = len(RawSpan.__struct_fields__)
_NAMED_AFTER_SPAN = {"tool": "tool_name", "agent": "agent_name"}
_LOCAL_PATH = re.compile(r"^[/~.]|[:/]/|\\")
_OBJECTS = {field: row for field, row in FIELDS.items() if row.type == "object"}.keys()


class Normaliser:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._last_resource: tuple[Attributes, Found] = ({}, {})

    def resource_facts(self, resource: Attributes) -> Found:
        """Names and ids only: a figure on a resource would be counted once for each span."""
        last, facts = self._last_resource
        if resource is not last and resource != last:
            steps = self._index.plan(tuple(resource)).facts
            facts = apply(tuple(step for step in steps if step[2] is to_text), resource, {})
            self._last_resource = resource, facts
        return facts

    def normalise(self, raw: RawSpan) -> Span:
        attributes = attributes_of(raw)
        keys = tuple(attributes)
        plan = self._index.plan(keys)
        facts = apply(plan.facts, attributes, {})
        found = apply(plan.others, attributes, {}) if plan.others else {}
        if not _OBJECTS.isdisjoint(found):
            self._open_objects(facts, found)
        kind = kind_of(raw, facts, found, plan)
        if plan.depends_on_kind:
            plan = self._index.plan(keys, kind)
            apply(plan.facts, attributes, facts)
            apply(plan.others, attributes, found)
        if "error_type" in facts and facts["error_type"].lower() in NO_ERROR:
            del facts["error_type"]
        if raw.events:
            self._read_events(raw, facts, found)
        if kind == "model":
            _read_embedded(attributes, plan, facts, found)
            facts.pop("tool_name", None)  # The tools that it asked for: it is no call of theirs.
        elif (field := _NAMED_AFTER_SPAN.get(kind)) and field not in facts:
            _name_after_span(raw.name, field, facts)

        usage = usage_of(found, raw.scope, facts.get("model", "")) if found else None
        if model := found.get("response_model") or facts.get("model"):
            facts["model"] = _without_folders(model)
        if (found or "cost_usd" in facts) and (usd := stated_cost(facts.pop("cost_usd", 0), found)):
            facts["cost_usd"] = usd

        span = Span(*astuple(raw)[:_RAW_FIELDS])
        if plan.inputs or plan.outputs or raw.events:
            span.raw_input = unparsed(attributes, plan.inputs, raw.events, MESSAGE_EVENTS)
            span.raw_output = unparsed(attributes, plan.outputs, raw.events, (CHOICE_EVENT,))
        span.kind = kind
        span.usage = usage
        span.finish = _finish(span, facts, found)
        span.status = status_of(raw, facts, found)
        span.recorded_error = raw.status == "error"
        span.facts = cast(Facts, self.resource_facts(raw.resource) | facts)
        if "error_message" in found and not span.status_message:
            span.status_message = found["error_message"]
        if settled.KEY in attributes:
            settled.restore(span)
        return span

    def _open_objects(self, facts: Found, found: Found) -> None:
        for field in _OBJECTS:
            if field in found:
                for inner, value in self._index.read(members(field, found[field])).items():
                    (facts if inner in Facts.__annotations__ else found).setdefault(inner, value)

    def _read_events(self, raw: RawSpan, facts: Found, found: Found) -> None:
        for event in reversed(raw.events):
            # An exception on a span that did not fail was handled.
            if event.name == EXCEPTION_EVENT and raw.status == "error":
                fields = self._index.read(event.attributes)
                if "exception_type" in fields:
                    facts.setdefault("error_type", fields["exception_type"])
                if "error_message" in fields:
                    found.setdefault("error_message", fields["error_message"])
            elif event.name == CHOICE_EVENT and (
                reasons := self._index.read(event.attributes).get("finish_reason")
            ):
                found.setdefault("finish_reason", reasons)


def _read_embedded(attributes: Attributes, plan: Plan, facts: Found, found: Found) -> None:
    for field, inside, pattern in EMBEDDED:
        if field in facts or field in found:
            continue
        for container in inside:
            for source in plan.sources.get(container, ()):
                text = "" if source.depth else encoded(attributes[source.keys[0]])
                match = pattern.search(text)
                if match and (value := CONVERTERS[FIELDS[field].type](match[1])):
                    (facts if field in Facts.__annotations__ else found).setdefault(field, value)


@lru_cache(256)
def _without_folders(model: str) -> str:
    """Local servers name a model by its path, and a model's name is published."""
    return PureWindowsPath(model).name if _LOCAL_PATH.search(model) else model


def _name_after_span(span_name: str, field: str, facts: Found) -> None:
    row, name = named(span_name)
    # A name such as `tool.call` says what the span is, but not which tool.
    if name := name if row else span_name:
        facts[field] = name


def _finish(span: Span, facts: Found, found: Found) -> Finish:
    if "finish_reason" in found:
        return finish_of(*found["finish_reason"])
    if span.kind != "model":
        return ""
    # With no reason recorded, a call that wrote exactly its limit was cut off.
    written = span.usage.output if span.usage else 0
    reached_limit = written and written == facts.get("max_tokens")
    return "length" if reached_limit or CUT_OFF.search(span.status_message) else ""
