"""Finds the field that an attribute belongs to, and reads a set of attributes by a cached plan."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..model.problems import SpansiteError
from ..model.spans import Attributes, Facts
from ..settings import nearest
from .meanings import INPUT_FIELDS, OUTPUT_FIELDS
from .values import CONVERTERS
from .vocabulary import FIELDS

Found = dict[str, Any]  # Values by field.
Step = tuple[str, str, Callable[[Any], Any]]  # An attribute's key, its field and its converter.

_INDEX = re.compile(r"(?<=\.)\d{1,9}(?=\.|$)", re.ASCII)


class Name(NamedTuple):
    """One name of a field. The lowest rank is preferred."""

    rank: int
    field: str
    spelling: str
    deprecated: bool


class Source(NamedTuple):
    """The attributes that hold one value: one key, or a list flattened over many."""

    keys: tuple[str, ...]
    depth: int  # How many dotted steps come before the list's index; 0 if it is no list.


class Plan(NamedTuple):
    """How to read any attributes that have these keys."""

    facts: tuple[Step, ...]  # The preferred name comes last, so that it overwrites the rest.
    others: tuple[Step, ...]
    sources: dict[str, tuple[Source, ...]]  # By field, the preferred name first.
    inputs: tuple[str, ...]  # The keys that hold content, going in and coming out.
    outputs: tuple[str, ...]
    depends_on_kind: bool  # A key is a bare name, which only some kind of span has.


def fold(name: str) -> str:
    return name.lower().replace("_", ".")


def canonical(field: str) -> str:
    """The name to record a field under."""
    return FIELDS[field].names.split(maxsplit=1)[0]


def apply(steps: tuple[Step, ...], attributes: Attributes, found: Found) -> Found:
    for key, field, convert in steps:
        value = convert(attributes[key])
        if value is not None:
            found[field] = value
    return found


class Index:
    """The vocabulary's names, with the user's own preferred to them."""

    def __init__(self, own_names: Mapping[str, Sequence[str]]) -> None:
        for field in own_names:
            if field not in FIELDS:
                raise SpansiteError(f"names: unknown field {field!r}. {nearest(field, [*FIELDS])}")
        spellings = [(field, name, False) for field in own_names for name in own_names[field]]
        for field, row in FIELDS.items():
            spellings += [(field, name, False) for name in row.names.split()]
            spellings += [(field, name, True) for name in row.deprecated.split()]
        self._names: dict[str, Name] = {}
        for rank, (field, spelling, deprecated) in enumerate(spellings):
            folded = _INDEX.sub("n", fold(spelling))
            self._names.setdefault(folded, Name(rank, field, spelling, deprecated))
        self._prefixes = [(key[:-1], name) for key, name in self._names.items() if key[-1:] == "*"]
        self._of_a_kind = {key.partition(":")[2] for key in self._names if ":" in key}
        # Bounded, since keys come from the input.
        self.name_of = lru_cache(16_384)(self._name_of)
        self.plan = lru_cache(1024)(self._plan)

    def read(self, attributes: Attributes) -> Found:
        """Every field but content, from attributes that belong to no kind of span."""
        plan = self.plan(tuple(attributes))
        return apply(plan.facts + plan.others, attributes, {})

    def _name_of(self, key: str, kind: str = "") -> Name | None:
        folded = _INDEX.sub("n", fold(key))
        name = self._names.get(folded) or self._names.get(f"{kind}:{folded}")
        return name or next((n for prefix, n in self._prefixes if folded.startswith(prefix)), None)

    def _plan(self, keys: tuple[str, ...], kind: str = "") -> Plan:
        keys_by_name: dict[Name, list[str]] = {}
        depends_on_kind = False
        for key in keys:
            if name := self.name_of(key, kind):
                keys_by_name.setdefault(name, []).append(key)
            else:
                depends_on_kind |= fold(key) in self._of_a_kind
        facts: list[Step] = []
        others: list[Step] = []
        sources: dict[str, tuple[Source, ...]] = {}
        for name, named in sorted(keys_by_name.items(), reverse=True):
            sources[name.field] = (_source(name, named), *sources.get(name.field, ()))
            if convert := CONVERTERS.get(FIELDS[name.field].type):
                steps = facts if name.field in Facts.__annotations__ else others
                steps += [(key, name.field, convert) for key in named]
        inputs, outputs = (
            tuple(key for field in side for source in sources.get(field, ()) for key in source.keys)
            for side in (INPUT_FIELDS, OUTPUT_FIELDS)
        )
        return Plan(tuple(facts), tuple(others), sources, inputs, outputs, depends_on_kind)


def _source(name: Name, keys: list[str]) -> Source:
    index = _INDEX.search(keys[0]) if name.spelling.endswith(".N.*") else None
    if index:
        return Source(tuple(keys), keys[0].count(".", 0, index.start()))
    return Source((keys[0],), 0)
