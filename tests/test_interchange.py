"""What spansite writes for others to read: OTLP, and a host's headers."""

from spansite.model.spans import RawSpan
from spansite.publish.otlp import otlp_of
from spansite.render.host import headers


def test_a_short_trace_id_is_padded_with_zeros():
    short, span_id = "a3ce929d0e0e4736", "00f067aa0ba902b7"
    request, free_ids = otlp_of([RawSpan(short, span_id)])
    (span,) = request["resourceSpans"][0]["scopeSpans"][0]["spans"]
    assert (span["traceId"], span["spanId"]) == ("0" * 16 + short, span_id)
    assert free_ids == {span["traceId"]: short}


def test_only_a_browser_may_keep_trace_data():
    assert b"/data/*\n  Cache-Control: private, max-age=31536000, immutable\n" in headers("")
