"""Synthetic records in each trace container, as its producer spells them."""

import json

from reading import (
    ISO,
    NS,
    PARENT,
    SPAN,
    TRACE,
    otlp,
    otlp_span,
)

from spansite.model.spans import Event, Link, RawSpan

US, LATER = NS // 1000, "2026-05-09T10:00:02Z"
EXPECTED = RawSpan(
    TRACE,
    SPAN,
    PARENT,
    "chat",
    NS,
    NS + 2 * 10**9,
    "client",
    "error",
    "boom",
    {"a.b": "c"},
    {"service.name": "shop"},
    "lib",
    (Event("retry", NS, {"n": 1}),),
    (Link(TRACE[::-1], SPAN),),
)


def pairs(values, key="key", value="value", wrap=lambda each: each):
    return [{key: name, value: wrap(each)} for name, each in values.items()]


def go_pairs(values):
    return pairs(values, "Key", "Value", lambda each: {"Type": "STRING", "Value": each})


OTLP = otlp(
    otlp_span(
        traceId=TRACE.upper(),
        parentSpanId="U5lcP0LNitg=",
        kind="SPAN_KIND_CLIENT",
        startTimeUnixNano=str(NS),
        endTimeUnixNano=NS + 2 * 10**9,
        status={"code": 2, "message": "boom"},
        attributes=pairs({"a.b": {"stringValue": "c"}}),
        events=[
            {"name": "retry", "timeUnixNano": NS, "attributes": pairs({"n": {"intValue": "1"}})}
        ],
        links=[{"traceId": TRACE[::-1], "spanId": SPAN}],
    )
)


def respelled(record, **names):
    text = json.dumps(record)
    for old, new in names.items():
        text = text.replace(old, new)
    return json.loads(text)


SAME_SPAN = {
    "otlp": OTLP,
    "otlp snake case": respelled(
        OTLP,
        Spans="_spans",
        SpanId="_span_id",
        Id="_id",
        TimeUnixNano="_time_unix_nano",
        UnixNano="_unix_nano",
        Value="_value",
    ),
    "jaeger v3": {"result": OTLP},
    "tempo": respelled(
        OTLP,
        resourceSpans="batches",
        scopeSpans="instrumentationLibrarySpans",
        scope="instrumentationLibrary",
    ),
    "jaeger": {
        "data": [
            {
                "traceID": TRACE,
                "processes": {"p1": {"serviceName": "shop"}},
                "spans": [
                    {
                        "traceID": TRACE,
                        "spanID": SPAN.lstrip("0"),
                        "operationName": "chat",
                        "startTime": US,
                        "duration": 2_000_000,
                        "processID": "p1",
                        "references": [
                            {"refType": "FOLLOWS_FROM", "traceID": TRACE[::-1], "spanID": SPAN},
                            {"refType": "CHILD_OF", "traceID": TRACE, "spanID": PARENT},
                        ],
                        "tags": pairs(
                            {
                                "a.b": "c",
                                "span.kind": "client",
                                "error": True,
                                "otel.scope.name": "lib",
                                "otel.status_description": "boom",
                            }
                        ),
                        "logs": [{"timestamp": US, "fields": pairs({"event": "retry", "n": 1})}],
                    }
                ],
            }
        ]
    },
    "python": {
        "name": "chat",
        "kind": "SpanKind.CLIENT",
        "start_time": ISO,
        "end_time": LATER,
        "context": {"trace_id": int(TRACE, 16), "span_id": f"0x{SPAN}", "trace_state": "[]"},
        "parent": {"span_id": int(PARENT, 16)},
        "status": {"status_code": "ERROR", "description": "boom"},
        "attributes": {"a.b": "c"},
        "resource": {"attributes": {"service.name": "shop"}},
        "instrumentation_scope": {"name": "lib"},
        "events": [{"name": "retry", "timestamp": ISO, "attributes": {"n": 1}}],
        "links": [{"context": {"trace_id": f"0x{TRACE[::-1]}", "span_id": f"0x{SPAN}"}}],
    },
    "go": {
        "Name": "chat",
        "SpanContext": {"TraceID": TRACE, "SpanID": SPAN},
        "Parent": {"SpanID": PARENT},
        "SpanKind": 3,
        "StartTime": ISO,
        "EndTime": LATER,
        "Status": {"Code": "Error", "Description": "boom"},
        "Attributes": go_pairs({"a.b": "c"}),
        "Resource": go_pairs({"service.name": "shop"}),
        "InstrumentationScope": {"Name": "lib"},
        "Events": [{"Name": "retry", "Time": ISO, "Attributes": go_pairs({"n": 1})}],
        "Links": [{"SpanContext": {"TraceID": TRACE[::-1], "SpanID": SPAN}}],
    },
    "flat": {
        "Trace ID": TRACE,
        "spans": [
            {
                "spanId": SPAN,
                "PARENT_SPAN_ID": PARENT,
                "Name": "chat",
                "kind": "CLIENT",
                "start-time": ISO,
                "duration_ms": 2000,
                "status": "Failed",
                "status_message": "boom",
                "attributes": {"a": {"b": "c"}},
                "resource": {"service.name": "shop"},
                "scope": "lib",
                "events": [{"name": "retry", "time": ISO, "attributes": {"n": 1}}],
                "links": [{"trace_id": TRACE[::-1], "span_id": SPAN}],
            }
        ],
    },
}
ZIPKIN = {
    "traceId": TRACE,
    "id": SPAN,
    "parentId": PARENT,
    "name": "chat",
    "kind": "CLIENT",
    "timestamp": US,
    "duration": 2_000_000,
    "localEndpoint": {"serviceName": "shop"},
    "tags": {"a.b": "c", "error": "boom", "otel.library.name": "lib"},
    "annotations": [{"timestamp": US, "value": '{"retry": {"n": 1}}'}],
}
OBSERVATION = {
    "id": "o2",
    "traceId": "t",
    "parentObservationId": "o1",
    "type": "GENERATION",
    "name": "chat",
    "startTime": ISO,
    "endTime": LATER,
    "level": "ERROR",
    "statusMessage": "boom",
    "model": "gpt-4o",
    "usage": {"input": 9, "output": 2, "unit": "TOKENS"},
    "calculatedTotalCost": 0.5,
    "metadata": '{"attributes": {"a.b": "c"}, "scope": {"name": "lib"}, "step": 1}',
}
LANGFUSE = {
    "id": "t",
    "timestamp": ISO,
    "sessionId": "chat-1",
    "metadata": {"execution_id": "e1"},
    "observations": [OBSERVATION, {"id": "o1", "type": "SPAN", "startTime": ISO, "inputUsage": 0}],
    "scores": [
        {"name": "tone", "value": 2, "stringValue": "rude", "observationId": "o2"},
        {"name": "right", "value": 0, "stringValue": "False", "dataType": "BOOLEAN"},
    ],
}
MODEL_RUN = {
    "id": "r2",
    "name": "chat",
    "run_type": "llm",
    "start_time": ISO,
    "end_time": LATER,
    "extra": {"metadata": {"ls_model_name": "gpt-4o"}},
    "inputs": {"q": 1},
    "error": "boom",
    "prompt_tokens": 9,
    "completion_tokens": 2,
    "total_cost": "0.5",
}
LANGSMITH = {
    "id": "r1",
    "run_type": "chain",
    "start_time": ISO,
    "prompt_tokens": 9,
    "total_cost": "0.5",
    "feedback_stats": {"right": {"n": 2, "avg": 0.5}},
    "child_runs": [MODEL_RUN],
}
MLFLOW_2 = {
    "info": {
        "tags": {"execution_id": "e1"},
        "request_metadata": {"mlflow.trace.session": "chat-1"},
        "assessments": [
            {"assessment_name": "right", "feedback": {"value": True}, "valid": False},
            {"assessment_name": "right", "feedback": {"value": False}, "rationale": "No."},
        ],
    },
    "data": {
        "spans": [
            {
                "name": "chat",
                "context": {"trace_id": f"0x{TRACE}", "span_id": f"0x{SPAN}"},
                "start_time": NS,
                "status_code": "OK",
                "attributes": {"mlflow.spanType": '"LLM"'},
            }
        ]
    },
}
