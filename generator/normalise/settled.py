"""What was made of a span, as one attribute that travels with it in an evidence bundle.

A bundle may lack the content, the settings and the other traces that went into that, so a span
that carries the attribute is believed rather than worked out again.
"""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from ..model.spans import Facts, Finish, Kind, Settled, Span, Status, Usage
from .index import Found, canonical
from .values import CONVERTERS, LARGEST_COUNT
from .vocabulary import FIELDS

KEY = canonical("settled")

_Count = Annotated[int, Meta(ge=0, lt=LARGEST_COUNT)]


class _Record(Struct, omit_defaults=True):
    kind: Kind
    status: Status
    counted: bool
    finish: Finish = ""
    usage: dict[str, _Count] | None = None
    cost_usd: Annotated[float, Meta(ge=0, lt=LARGEST_COUNT)] | None = None
    unpriced: bool = False
    facts: dict[str, Any] = {}
    withheld: list[str] = []  # The keys of the attributes that were left out.


def record_of(span: Span, settled: Settled, facts: Found, withheld: list[str]) -> Any:
    usage = asdict(span.usage) if span.usage else None
    counted, usd, unpriced = settled.counted, settled.usd, settled.unpriced
    return msgspec.to_builtins(
        _Record(span.kind, span.status, counted, span.finish, usage, usd, unpriced, facts, withheld)
    )


def restore(span: Span) -> None:
    """An attribute of this name but of another shape is someone else's, and is passed over."""
    try:
        record = msgspec.convert(span.attributes.get(KEY), _Record)
        usage = msgspec.convert(record.usage, Usage | None)
    except msgspec.ValidationError:
        return
    facts = {
        field: value
        for field, given in record.facts.items()
        if field in Facts.__annotations__
        and (value := CONVERTERS[FIELDS[field].type](given)) is not None
    }
    span.kind, span.status, span.finish = record.kind, record.status, record.finish
    span.usage, span.facts = usage, msgspec.convert(facts, Facts)
    span.settled = Settled(record.counted, record.cost_usd, record.unpriced)
