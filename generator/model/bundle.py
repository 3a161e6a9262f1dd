"""The layout of an evidence bundle, which its writer and its reader share."""

from msgspec import Struct

FORMAT_VERSION = 1

MANIFEST = "spansite-bundle.json"  # The first member, by which a bundle is recognised.
PAGE = "trace.html"
SPANS = "spans.otlp.json"
RESULTS = "results.jsonl"
VERSIONS = "versions.json"
CHECKSUMS = "SHA256SUMS"


class Manifest(Struct):
    """Besides what the bundle is, it holds the two things that OTLP has no place for."""

    format_version: int
    trace_id: str
    content_shown: bool
    synthetic: bool
    ids: dict[str, str]  # Free-form ids, by the hex ids that stand for them.
    shared: list[int]  # The places of the spans that have Zipkin's `shared` flag.
