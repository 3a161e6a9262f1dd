import math
import random

import pytest
from reading import ISO, NS

from spansite.jsontext import loads
from spansite.read.format import Unreadable
from spansite.read.text import decode_text
from spansite.read.times import to_ns


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_in_a_usual_encoding(encoding):
    text = "case_id;label\nMüller;“café” à €5\n"
    assert decode_text(text.encode(encoding)) == text


def test_valid_utf8_is_never_taken_for_another_encoding():
    words, rng = ["é", "à", "£3", "25°C", "½", "’", "±", "→", "😀", "交易", "x"], random.Random(1)
    for _ in range(300):
        text = "id,label\n1," + "".join(rng.choices(words, k=rng.randint(1, 4)))
        assert decode_text(text.encode()) == text


def test_text_saved_by_chinese_windows():
    text = "case_id,label\n1,你好，我的订单可以退款吗？\n"
    assert decode_text(text.encode("gbk")) == text


def test_text_in_no_known_encoding_is_refused():
    with pytest.raises(Unreadable, match="unknown encoding"):
        decode_text(b"case_id,label\n1,\x81 \x8d \x90 \xff\n")


def test_json_that_only_python_writes():
    number, text = loads(b'[NaN, "half \\ud83d"]')
    assert math.isnan(number)
    assert text == "half \ud83d"


@pytest.mark.parametrize(
    ("value", "past_the_hour"),
    [
        (ISO, 0),
        ("2026-05-09T10:00:00.123456789Z", 123_456_789),
        ("2026-05-09T18:00:00.25+08:00", 250_000_000),
        (" 2026-05-09 10:00:00 ", 0),
        ("2026-05-09 10:00:00,5", 500_000_000),
        ("2026-05-09 18:00:00 +0800 CST", 0),
        ("2026/05/09 10:00", 0),
        ("09.05.2026 10:00", 0),
        ("9 May 2026 10:00 AM", 0),
        ("Sat May 09 2026 18:00:00 GMT+0800 (China Standard Time)", 0),
        ("20260509100000", 0),
        (1778320800, 0),
        (1778320800.001, 1_000_000),
        ("1778320800001", 1_000_000),
        (1778320800000001, 1000),
        ("1778320800000000001", 1),
        ([1778320800, 7], 7),
    ],
)
def test_spellings_of_a_time(value, past_the_hour):
    assert to_ns(value) == NS + past_the_hour


def test_a_day_past_the_twelfth_settles_the_order():
    assert to_ns("13/5/2026") == to_ns("5/13/2026") == to_ns("2026-05-13")


@pytest.mark.parametrize("value", [None, "", " ", "0001-01-01T00:00:00Z"])
def test_no_time(value):
    assert to_ns(value) is None


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("5/9/2026 10:00", "day or its month"),
        ("2026-05-09 10:00 CST", "abbreviation"),
        *[(bad, "cannot be read") for bad in ("10:00", "May", "soon", True, -1, 10**30, math.nan)],
    ],
)
def test_a_time_is_never_guessed(value, cause):
    with pytest.raises(Unreadable, match=cause):
        to_ns(value)
