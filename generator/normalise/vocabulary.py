"""The vocabulary: each internal field, its type, when it is safe to publish, and its names.

Names are in order of preference, and match in any letter case, with dots or underscores. `N` is
an index, a final `*` is any ending, and `tool:status` is `status` on a span of kind `tool`.
"""

from typing import Literal, NamedTuple

Type = Literal["text", "count", "number", "flag", "list", "object", "content"]

# The shape that a value must have to be published by default: see `values.SAFE_SHAPES`.
Safe = Literal["never", "figure", "word", "token", "name", "route"]


class Field(NamedTuple):
    type: Type
    safe: Safe
    names: str
    deprecated: str = ""


# fmt: off
FIELDS: dict[str, Field] = {
    # What a span is
    "operation": Field("text", "token", """
        gen_ai.operation.name ai.operationId mcp.method.name llm.request.type"""),
    "span_type": Field("text", "token", """
        openinference.span.kind langfuse.observation.type mlflow.spanType langsmith.span.kind
        traceloop.span.kind gen_ai.span.kind spring.ai.kind span.type"""),
    "formatted_name": Field("content", "never", "logfire.msg"),
    "settled": Field("content", "never", "spansite.settled"),

    # How it ended
    "error_type": Field("text", "token", "error.type error.code error.kind"),
    "exception_type": Field("text", "token", "exception.type"),
    "error_message": Field("text", "word", """
        error.message langfuse.observation.status_message exception.message"""),
    "stack_trace": Field("content", "never", "exception.stacktrace error.stack"),
    "level": Field("text", "word", "langfuse.observation.level level"),

    # Whose it is
    "execution_id": Field("text", "name", """
        eval.execution_id execution_id metadata.execution_id langfuse.trace.metadata.execution_id
        langfuse.trace.metadata.eval.execution_id langfuse.observation.metadata.execution_id
        langfuse.observation.metadata.eval.execution_id langsmith.metadata.execution_id
        langsmith.metadata.eval.execution_id traceloop.association.properties.execution_id
        ai.telemetry.metadata.execution_id mlflow.traceTag.execution_id"""),
    "case_id": Field("text", "name", """
        case.id eval.case_id test.case.id metadata.case_id langfuse.trace.metadata.case_id
        langsmith.metadata.case_id"""),
    "run_id": Field("text", "token", """
        run.id agent.run_id gen_ai.agent.call.id gcp.vertex.agent.invocation_id"""),
    "session_id": Field("text", "token", """
        session.id gen_ai.conversation.id conversation.id langfuse.session.id
        langsmith.metadata.thread_id langsmith.metadata.session_id mlflow.trace.session
        gcp.vertex.agent.session_id traceloop.association.properties.session_id
        ai.telemetry.metadata.sessionId spring.ai.chat.client.conversation.id"""),
    "user_id": Field("text", "never", "user.id enduser.id langfuse.user.id gen_ai.request.user"),
    "service": Field("text", "name", "service.name"),
    "worker": Field("text", "never", "service.instance.id worker.id worker.name"),
    "tenant": Field("text", "token", "tenant.id tenant.name tenant"),
    "environment": Field("text", "token", """
        deployment.environment.name langfuse.environment environment""", "deployment.environment"),
    "sampling_decision": Field("text", "word", "sampling.decision"),

    # Agents
    "agent_name": Field("text", "name", """
        gen_ai.agent.name agent.name agent:ai.telemetry.functionId agent:traceloop.entity.name"""),
    "agent_version": Field("text", "token", "agent.version gen_ai.agent.version"),
    "workflow_name": Field("text", "name", "gen_ai.workflow.name traceloop.workflow.name"),
    "prompt_version": Field("text", "token", """
        prompt.version gen_ai.prompt.version llm.prompt_template.version
        langfuse.observation.prompt.version"""),
    "input_reference": Field("text", "never", """
        input.ref input.reference input.uri gen_ai.input.messages_ref"""),

    # Model calls
    "model": Field("text", "token", """
        gen_ai.request.model llm.model_name llm.request.model_name embedding.model_name
        reranker.model_name ai.model.id langfuse.observation.model.name mlflow.llm.model
        langsmith.metadata.ls_model_name llm.model model.name model.id model"""),
    "response_model": Field("text", "token", """
        gen_ai.response.model llm.response.model_name ai.response.model"""),
    "provider": Field("text", "token", """
        gen_ai.provider.name llm.provider llm.system ai.model.provider mlflow.llm.provider
        langsmith.metadata.ls_provider model.provider model:provider""", "gen_ai.system"),
    "response_id": Field("text", "token", "gen_ai.response.id ai.response.id"),
    "max_tokens": Field("count", "figure", """
        gen_ai.request.max_tokens ai.settings.maxOutputTokens ai.settings.maxTokens max_tokens"""),
    "finish_reason": Field("list", "word", """
        gen_ai.response.finish_reasons gen_ai.response.finish_reason gen_ai.response.stop_reason
        anthropic.message.stop_reason llm.finish_reason llm.response.finish_reason
        ai.response.finishReason ai.finishReason langfuse.observation.metadata.finish_reason
        finish_reason stop_reason""", "gen_ai.completion.N.finish_reason"),
    "parameters": Field("content", "never", """
        llm.invocation_parameters langfuse.observation.model.parameters request_data"""),

    # Usage. The keys of a `usage` object are read as if they were attributes under `usage.`.
    "usage": Field("object", "figure", """
        langfuse.observation.usage_details mlflow.chat.tokenUsage gen_ai.usage.raw
        langsmith.usage_metadata llm.usage usage"""),
    "input_tokens": Field("count", "figure", """
        gen_ai.usage.input_tokens llm.token_count.prompt ai.usage.inputTokens
        ai.usage.promptTokens ai.usage.tokens llm.usage.prompt_tokens usage.input_tokens
        usage.prompt_tokens usage.input usage.inputTokens usage.promptTokens
        usage.prompt_token_count usage.promptTokenCount input_tokens prompt_tokens tokens.input
        tokens.in model.input_tokens""", "gen_ai.usage.prompt_tokens"),
    "output_tokens": Field("count", "figure", """
        gen_ai.usage.output_tokens llm.token_count.completion ai.usage.outputTokens
        ai.usage.completionTokens llm.usage.completion_tokens usage.output_tokens
        usage.completion_tokens usage.output usage.outputTokens usage.completionTokens
        usage.candidates_token_count usage.candidatesTokenCount output_tokens completion_tokens
        tokens.output tokens.out model.output_tokens""", "gen_ai.usage.completion_tokens"),
    "total_tokens": Field("count", "figure", """
        gen_ai.usage.total_tokens llm.token_count.total ai.usage.totalTokens
        llm.usage.total_tokens gen_ai.client.token.usage usage.total_tokens usage.total
        usage.totalTokens usage.total_token_count usage.totalTokenCount total_tokens"""),
    "cache_read_tokens": Field("count", "figure", """
        gen_ai.usage.cache_read.input_tokens gen_ai.usage.details.cache_read_tokens
        gen_ai.usage.details.cache_read_input_tokens gen_ai.usage.cached_tokens
        gen_ai.usage.input_tokens.cached llm.token_count.prompt_details.cache_read
        ai.usage.inputTokenDetails.cacheReadTokens ai.usage.cachedInputTokens
        usage.prompt_tokens_details.cached_tokens usage.input_tokens_details.cached_tokens
        usage.input_token_details.cache_read usage.cached_content_token_count
        usage.cachedContentTokenCount usage.prompt_details.cache_read cache_read_tokens
        cached_input_tokens cached_tokens"""),
    "cache_write_tokens": Field("count", "figure", """
        gen_ai.usage.cache_write.input_tokens gen_ai.usage.cache_creation.input_tokens
        gen_ai.usage.details.cache_write_tokens gen_ai.usage.details.cache_creation_input_tokens
        llm.token_count.prompt_details.cache_write ai.usage.inputTokenDetails.cacheWriteTokens
        usage.prompt_tokens_details.cache_write_tokens usage.input_tokens_details.cache_write_tokens
        usage.input_token_details.cache_creation usage.prompt_details.cache_write
        cache_write_tokens cache_creation_tokens"""),
    "reasoning_tokens": Field("count", "figure", """
        gen_ai.usage.reasoning.output_tokens gen_ai.usage.reasoning_tokens
        gen_ai.usage.details.reasoning_tokens gen_ai.usage.details.thoughts_tokens
        llm.token_count.completion_details.reasoning llm.usage.reasoning_tokens
        ai.usage.outputTokenDetails.reasoningTokens ai.usage.reasoningTokens
        usage.completion_tokens_details.reasoning_tokens usage.output_token_details.reasoning
        usage.output_tokens_details.reasoning_tokens usage.completion_details.reasoning
        reasoning_tokens"""),
    # Under these names, a count is on top of the input or output, unless a total says otherwise.
    "extra_cache_read_tokens": Field("count", "figure", """
        usage.cache_read_input_tokens usage.cacheReadInputTokens usage.input_cached_tokens
        usage.input_cache_read cache_read_input_tokens"""),
    "extra_cache_write_tokens": Field("count", "figure", """
        usage.cache_creation_input_tokens usage.cacheWriteInputTokens usage.input_cache_creation
        usage.input_cache_write cache_creation_input_tokens"""),
    "extra_reasoning_tokens": Field("count", "figure", """
        usage.output_reasoning_tokens usage.output_reasoning usage.thoughts_token_count
        usage.thoughtsTokenCount"""),

    # Cost, in US dollars. The keys of a `cost` object are read under `cost.`.
    "cost": Field("object", "figure", "langfuse.observation.cost_details mlflow.llm.cost"),
    "cost_usd": Field("number", "figure", """
        cost.usd gen_ai.usage.cost gen_ai.usage.total_cost gen_ai.cost.total_cost llm.cost.total
        operation.cost total_cost_usd tool.cost_usd cost.total cost.total_cost"""),
    "input_cost_usd": Field("number", "figure", """
        gen_ai.usage.input_cost gen_ai.cost.input_cost llm.cost.prompt cost.input
        cost.input_cost"""),
    "output_cost_usd": Field("number", "figure", """
        gen_ai.usage.output_cost gen_ai.cost.output_cost llm.cost.completion cost.output
        cost.output_cost"""),

    # Tools
    "tool_name": Field("text", "name", """
        gen_ai.tool.name tool.name ai.toolCall.name spring.ai.tool.definition.name mcp.tool.name
        tool:traceloop.entity.name tool:tool"""),
    "tool_call_id": Field("text", "token", """
        gen_ai.tool.call.id tool.call.id tool_call.id ai.toolCall.id tool_use_id tool.id"""),
    "tool_version": Field("text", "token", "tool.version gen_ai.tool.version"),
    # A hash would let a reader confirm a guess at the arguments.
    "tool_arguments_hash": Field("text", "never", """
        tool.args_hash tool.arguments_hash tool.input_hash args_hash arguments_hash"""),
    "tool_status": Field("text", "word", "tool.status gen_ai.tool.status tool:status"),
    "tool_risk": Field("text", "word", "tool.risk tool.risk_level tool:risk"),

    # Retrieval
    "retrieved_k": Field("count", "figure", """
        retrieved_k retrieval.retrieved_k retrieval.k retrieval.count"""),
    "recall_hit": Field("flag", "figure", "recall_hit retrieval.recall_hit"),
    "match_type": Field("text", "word", "match_type retrieval.match_type"),

    # Policy, state and approval
    "policy_version": Field("text", "token", "policy.version policy:version"),
    "policy_decision": Field("text", "word", """
        policy.decision policy.result guardrail.decision guardrail.action policy:decision
        policy:result"""),
    "guardrail_tripped": Field("flag", "figure", """
        guardrail.triggered guardrail.tripwire_triggered gen_ai.guardrail.triggered
        policy:triggered policy:tripwire_triggered"""),
    "risk_level": Field("text", "word", "risk.level policy.risk_level policy.risk policy:risk"),
    "state_version": Field("text", "token", "state.version state:version"),
    "status_from": Field("text", "word", """
        status.from state.from state.status_from from_status state:from"""),
    "status_to": Field("text", "word", "status.to state.to state.status_to to_status state:to"),
    "approval_id": Field("text", "token", "approval.id"),
    "approver_role": Field("text", "word", "approver.role approval.approver_role approval.role"),
    "approval_result": Field("text", "word", """
        approval.result approval.decision approval.status approval:result approval:decision"""),

    # Scores
    "score_name": Field("text", "name", """
        gen_ai.evaluation.name evaluations.N.evaluation.name"""),
    "score_value": Field("number", "figure", """
        gen_ai.evaluation.score.value evaluations.N.evaluation.score"""),
    "score_label": Field("text", "word", """
        gen_ai.evaluation.score.label evaluations.N.evaluation.label"""),
    "score_explanation": Field("content", "never", """
        gen_ai.evaluation.explanation evaluations.N.evaluation.explanation"""),

    # Content
    "system_instructions": Field("content", "never", "gen_ai.system_instructions system_prompt"),
    "input_messages": Field("content", "never", """
        gen_ai.input.messages llm.input_messages.N.* llm.input_messages ai.prompt.messages
        ai.prompt gcp.vertex.agent.llm_request mlflow.chat.messages pydantic_ai.all_messages
        llm.prompts.N.* llm.prompts gen_ai.content.prompt""", "gen_ai.prompt.N.* gen_ai.prompt"),
    "output_messages": Field("content", "never", """
        gen_ai.output.messages llm.output_messages.N.* llm.output_messages
        gcp.vertex.agent.llm_response llm.choices.N.* response_data gen_ai.content.completion
        """, "gen_ai.completion.N.* gen_ai.completion"),
    "output_reasoning": Field("content", "never", "ai.response.reasoning"),
    "output_text": Field("content", "never", """
        ai.response.text ai.response.object ai.result.text ai.result.object
        response.model_output"""),
    "output_tool_calls": Field("content", "never", "ai.response.toolCalls ai.result.toolCalls"),
    "tool_arguments": Field("content", "never", """
        gen_ai.tool.call.arguments ai.toolCall.args ai.toolCall.input gen_ai.tool.args
        gcp.vertex.agent.tool_call_args spring.ai.tool.call.arguments gen_ai.tool.input
        tool.arguments tool.args tool.input"""),
    "tool_result": Field("content", "never", """
        gen_ai.tool.call.result ai.toolCall.result ai.toolCall.output
        gcp.vertex.agent.tool_response spring.ai.tool.call.result gen_ai.tool.output tool.result
        tool.output tool.response"""),
    "query": Field("content", "never", """
        gen_ai.retrieval.query.text retrieval.query reranker.query db.vector.query.content
        retrieval:query"""),
    "documents": Field("content", "never", """
        gen_ai.retrieval.documents retrieval.documents.N.* retrieval.documents
        reranker.output_documents.N.* reranker.output_documents retrieval.document_ids
        retrieval.doc_ids db.vector.query.response.documents retrieval:documents"""),
    "input_documents": Field("content", "never", """
        reranker.input_documents.N.* reranker.input_documents"""),
    "input": Field("content", "never", """
        input.value langfuse.observation.input mlflow.spanInputs traceloop.entity.input
        langfuse.trace.input function.kwargs ai.value ai.values user_prompt input"""),
    "output": Field("content", "never", """
        output.value langfuse.observation.output mlflow.spanOutputs traceloop.entity.output
        langfuse.trace.output gen_ai.output final_result return output"""),
    "event_body": Field("content", "never", "gen_ai.event.content"),
    "definitions": Field("content", "never", """
        gen_ai.tool.definitions gen_ai.tool.description gen_ai.tool.json_schema
        gen_ai.agent.description gen_ai.agent.tools gen_ai.prompt.variable.*
        gen_ai.request.stop_sequences llm.tools.N.* llm.request.functions.N.*
        llm.prompt_template.template llm.prompt_template.variables tool.description
        tool.parameters ai.prompt.tools mlflow.chat.tools"""),

    # Fields that are only shown
    "request_settings": Field("number", "figure", """
        gen_ai.request.temperature gen_ai.request.top_p gen_ai.request.top_k
        gen_ai.request.frequency_penalty gen_ai.request.presence_penalty
        gen_ai.request.choice.count gen_ai.retrieval.top_k gen_ai.embeddings.dimension.count
        retrieval.top_k reranker.top_k db.vector.query.top_k ai.settings.temperature
        ai.settings.topP ai.settings.topK ai.settings.maxRetries model:temperature top_p top_k"""),
    "seed": Field("number", "figure", "gen_ai.request.seed", "gen_ai.openai.request.seed"),
    "output_type": Field("text", "token", """
        gen_ai.output.type""", "gen_ai.openai.request.response_format"),
    "request_options": Field("list", "token", """
        gen_ai.request.reasoning.level gen_ai.request.reasoning_effort
        gen_ai.request.encoding_formats gen_ai.tool.type openai.api.type input.mime_type
        output.mime_type mlflow.message.format logfire.span_type"""),
    "response_status": Field("text", "word", "gen_ai.response.status"),
    "compacted": Field("flag", "figure", "gen_ai.conversation.compacted"),
    "streaming": Field("flag", "figure", """
        gen_ai.request.stream gen_ai.is_streaming gen_ai.request.is_stream llm.is_streaming
        model:stream"""),
    "service_tier": Field("text", "word", """
        openai.response.service_tier""", "gen_ai.openai.response.service_tier"),
    "requested_service_tier": Field("text", "word", """
        openai.request.service_tier""", "gen_ai.openai.request.service_tier"),
    "system_fingerprint": Field("text", "token", """
        openai.response.system_fingerprint""", """
        gen_ai.openai.response.system_fingerprint gen_ai.openai.system_fingerprint"""),
    "other_usage": Field("number", "figure", """
        gen_ai.usage.details.* gen_ai.usage.text.* gen_ai.usage.image.* gen_ai.usage.audio.*
        gen_ai.aggregated_usage.* gen_ai.cost.* llm.token_count.* llm.cost.* ai.usage.*"""),
    "unknown_usage": Field("number", "figure", "gen_ai.usage.*"),
    "timings": Field("number", "figure", """
        gen_ai.response.time_to_first_chunk gen_ai.client.operation.time_to_first_chunk
        gen_ai.server.time_to_first_token gen_ai.server.time_per_output_token
        ai.response.msToFirstChunk ai.response.msToFinish ai.response.avgOutputTokensPerSecond
        ttft_ms latency_ms duration_ms timeout_ms queue.wait_ms"""),
    "retries": Field("count", "figure", """
        retry.attempt retry.count retry.max_attempts retry.delay_ms attempt
        http.request.resend_count pydantic_ai.tool.retry.attempt
        pydantic_ai.tool.retry.max_retries"""),
    "reasons": Field("text", "word", """
        retry.reason sampling.reason sampling.policy link.type link.kind"""),
    "escaped": Field("flag", "figure", "exception.escaped"),
    "other_ids": Field("text", "token", """
        gen_ai.prompt.name prompt.name prompt.id policy.id policy.name guardrail.name
        gen_ai.request.previous_response.id mcp.protocol.version jsonrpc.request.id"""),
    "places": Field("text", "never", """
        gen_ai.agent.id gen_ai.data_source.id gen_ai.memory.* gen_ai.request.stream_cursor
        gen_ai.output.messages_ref gen_ai.system_instructions_ref gen_ai.tool.definitions_ref"""),
    "http_method": Field("text", "word", "http.request.method", "http.method"),
    "http_status": Field("count", "figure", "http.response.status_code", "http.status_code"),
    "http_route": Field("text", "route", "http.route"),
    "protocols": Field("text", "token", """
        url.scheme network.protocol.name network.protocol.version network.transport db.system.name
        db.system db.operation.name db.operation rpc.system.name rpc.system rpc.service rpc.method
        rpc.grpc.status_code rpc.response.status_code messaging.system messaging.operation.type
        messaging.operation.name messaging.operation"""),
    "software": Field("text", "token", """
        service.version service.namespace telemetry.sdk.name telemetry.sdk.language
        telemetry.sdk.version telemetry.distro.name telemetry.distro.version gen_ai.sdk.version
        otel.scope.name otel.scope.version otel.library.name otel.library.version
        process.runtime.name process.runtime.version"""),
}
# fmt: on
