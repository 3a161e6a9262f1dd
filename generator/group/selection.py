"""`--where` and `--since`: which traces a build may see."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..model.dataset import Entry
from ..model.spans import RawSpan


@dataclass(frozen=True)
class Selection:
    where: frozenset[tuple[str, str]] = frozenset()  # A key given twice accepts either value.
    since_ns: int | None = None

    def __bool__(self) -> bool:
        return bool(self.where) or self.since_ns is not None

    def selectors(self, spans: Iterable[RawSpan]) -> frozenset[tuple[str, str]]:
        """Every value that the spans or their resources hold for a key of `where`."""
        return frozenset(
            (key, str(value).lower() if isinstance(value, bool) else str(value))
            for key, _ in self.where
            for span in spans
            for value in (span.attributes.get(key), span.resource.get(key))
            if value is not None
        )

    def admits(self, entry: Entry) -> bool:
        """A trace that also holds another value for a key belongs to someone else as well."""
        has_every_key = {key for key, _ in self.where} <= {key for key, _ in entry.selectors}
        is_recent = self.since_ns is None or (entry.start_ns or -1) >= self.since_ns
        return has_every_key and entry.selectors <= self.where and is_recent

    def why_none(self, entries: Collection[Entry]) -> str:
        """It names no value that was found, since those belong to someone else."""
        held = {pair for entry in entries for pair in entry.selectors}
        for key, value in sorted(self.where):
            if key not in {found for found, _ in held}:
                return f"no span or resource has the attribute {key!r}"
            if (key, value) not in held:
                return f"none has {key}={value}"
        if any(map(Selection(self.where).admits, entries)):
            return "none started on or after the date of --since"
        return "none has all the values of --where, and no other for those keys"
