"""Spans for the tests of the normalise stage."""

from spansite.model.spans import RawSpan
from spansite.normalise import Vocabulary

VOCABULARY = Vocabulary({})
CHAT = {"gen_ai.operation.name": "chat"}
TOOL = {"gen_ai.operation.name": "execute_tool"}


def raw(attributes=None, name="step", span_id="s", **fields):
    return RawSpan("t", span_id, name=name, attributes=attributes or {}, **fields)


def span(attributes=None, name="step", **fields):
    return VOCABULARY.normalise(raw(attributes, name, **fields))


def content(attributes=None, name="step", **fields):
    return VOCABULARY.content(span(attributes, name, **fields))
