import pickle
import random
from datetime import UTC, datetime
from math import fsum

import genai_prices
import pytest
from genai_prices.data_snapshot import get_snapshot
from spans import agent, chat, node, tool, trace

from spansite.analyse.cost import Prices
from spansite.analyse.totals import add_totals, totals
from spansite.model.traces import PriceLine, Totals
from spansite.settings import Price

LISTED = Prices({})


def test_each_bucket_has_its_own_rate():
    cost = LISTED.of(chat("c", tokens=(1000, 200, 600, 100), model="claude-sonnet-4-5"))
    assert (cost.usd, cost.source) == (0.004455, "genai-prices")
    assert cost.lines == (
        PriceLine("input", 300, 0.0009),
        PriceLine("cache read", 600, 0.00018),
        PriceLine("cache write", 100, 0.000375),
        PriceLine("output", 200, 0.003),
    )


def test_every_listed_model_costs_what_the_library_says():
    rng, compared = random.Random(1), 0
    for provider in get_snapshot().providers:
        for model in provider.models:
            if not model.is_match(model.id) or (provider.id == "openrouter" and rng.random() > 0.2):
                continue
            for _ in range(6 if isinstance(model.prices, list) else 1):
                read = rng.choice([1000, 128_000, 200_000, 200_001, 900_000])
                cached, written, thought = (rng.randrange(500) for _ in range(3))
                seconds = rng.randrange(1_700_000_000, 1_830_000_000)
                tokens = read, 700, cached, written, thought
                call = chat("c", tokens=tokens, model=model.id, provider=provider.id)
                call.start_ns = seconds * 10**9
                expected = genai_prices.calc_price(
                    genai_prices.Usage(
                        input_tokens=read,
                        output_tokens=700,
                        cache_read_tokens=cached,
                        cache_write_tokens=written,
                        output_reasoning_tokens=thought,
                    ),
                    model.id,
                    provider_id=provider.id,
                    genai_request_timestamp=datetime.fromtimestamp(seconds, UTC),
                ).total_price
                cost = LISTED.of(call)
                assert (cost.usd if cost else 0) == float(expected), (provider.id, model.id)
                if cost:
                    assert fsum(line.usd for line in cost.lines) == pytest.approx(cost.usd)
                    compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("provider", "model", "seller"),
    [
        ("openai.chat", "gpt-4o", "openai"),
        ("strands-agents", "gpt-4o", "openai"),
        ("", "openai/gpt-4o", "openai"),
        ("gcp.vertex.agent", "openai/GPT-4o", "openai"),
        ("azure.ai.openai", "gpt-4o", "azure"),
        ("x_ai", "grok-3", "x-ai"),
        ("mistral_ai", "mistral-large-latest", "mistral"),
        ("gcp.gemini", "models/gemini-2.5-flash", "google"),
        ("openrouter", "openai/gpt-4o", "openrouter"),
        ("", "openai:gpt-4o", "openai"),
        ("litellm", "groq/llama-3.3-70b-versatile", "groq"),
        ("aws.bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
        ("strands-agents", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
        ("", "bedrock/amazon.nova-pro-v1:0", "aws"),
    ],
)
def test_providers_are_found_however_they_are_spelled(provider, model, seller):
    assert LISTED.of(chat("c", provider=provider, model=model)).priced_as.startswith(f"{seller}/")


@pytest.mark.parametrize(
    "fields",
    [
        {"model": "in-house-7b"},
        {"model": ""},
        {"model": "deepseek-r1", "provider": "ollama"},
        {"model": "ollama_chat/deepseek-r1"},
        {"model": "whisper-1", "provider": "openai"},
        {"tokens": None},
        {"tokens": (0, 0)},
        {"model": "in-house-7b", "cost_usd": 0.0},
    ],
)
def test_unknown_is_not_zero(fields):
    figures = totals(trace(chat("c", **fields)).nodes)
    assert (figures.cost_usd, figures.unpriced_calls) == (None, 1)


def test_a_call_with_no_time_has_its_traces_price_or_else_the_newest():
    untimed = chat("c", "a", None, None, (10**6, 0), model="o3")
    before_the_cut = agent("a", start_ns=1_746_000_000 * 10**9)
    assert node(trace(before_the_cut, untimed), "c").cost.usd == 10
    assert LISTED.of(untimed).usd == 2


@pytest.mark.parametrize("start_ns", [-(10**30), 10**30])
def test_an_absurd_time_still_has_a_price(start_ns):
    assert LISTED.of(chat("c", start_ns=start_ns)).usd == 0.00035


def test_the_users_most_exact_price_beats_the_list():
    own = {"gpt-*": Price(input=9), "GPT-4o": Price(input=1, output=2), "free": Price(input=0)}
    prices = pickle.loads(pickle.dumps(Prices(own)))
    cost = prices.of(chat("c", tokens=(10**6, 10**6, 500), model="openai/gpt-4o"))
    assert (cost.usd, cost.source, cost.priced_as) == (3, "settings", "GPT-4o")
    assert prices.of(chat("c", tokens=(10**6, 0), model="gpt-5")).usd == 9
    assert prices.of(chat("c", model="free")).usd == 0


@pytest.mark.parametrize(
    ("parent", "usd"),
    [
        (agent("p"), 0.3),
        (agent("p", cost_usd=0.3), 0.3),
        (agent("p", cost_usd=0.301), 0.3),
        (agent("p", cost_usd=0.5), 0.5),
        (chat("p", cost_usd=0.3), 0.3),
        (tool("p", cost_usd=0.3), 0.3),
        (tool("p", cost_usd=0.04), 0.34),
    ],
)
def test_a_stated_cost_is_added_once(parent, usd):
    analysed = trace(parent, chat("1", "p", cost_usd=0.1), chat("2", "p", cost_usd=0.2))
    assert totals(analysed.nodes).cost_usd == pytest.approx(usd)
    assert analysed.nodes[0].total_usd == pytest.approx(usd)


def test_figures_roll_up_to_each_subtree():
    analysed = trace(
        agent("root"),
        agent("a", "root"),
        chat("1", "a"),
        chat("2", "a", model="in-house-7b"),
        chat("3", "root", 50, finish="length"),
        tool("t", "root", 60, status="denied", recorded_error=True),
        tool("u", "root", 70, status="denied"),
    )
    sub = node(analysed, "a")
    assert (sub.total_tokens, sub.total_usd, sub.total_unpriced) == (220, 0.00035, 1)
    assert totals(analysed.nodes[sub.index : sub.stop]).model_calls == 2
    assert totals(analysed.nodes) == Totals(7, 3, 2, 1, 1, 300, 0, 30, 0.0007, 1)


def test_totals_add_up_the_same_in_any_order():
    parts = [Totals(spans=1, cost_usd=usd) for usd in (0.1, 0.2, 0.3, None)]
    assert add_totals(parts) == add_totals(reversed(parts)) == Totals(spans=4, cost_usd=0.6)
    assert add_totals([]) == Totals()
