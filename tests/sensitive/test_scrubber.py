"""Every value here is made up, or is a number that its issuer publishes for testing."""

import base64
import json
import pickle
import random
import re
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spansite.model.problems import SpansiteError
from spansite.sensitive import Scrubber

SCRUBBER = Scrubber([])
scrub, kinds = SCRUBBER.scrub, SCRUBBER.kinds

# Keys are joined here so that no scanner takes this file for a leak.
FILLER = "Fake0" * 8
VALUES = {
    "e-mail": ["jane.roe@example.com", "o'neil+x@mail.example.co.uk", "josé@müller.example"],
    "card number": [
        "4111111111111111",
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "3782 822463 10005",
        "6205 5000 0000 0000 004",
        "2223003122003222",
    ],
    "IBAN": ["DE89370400440532013000", "GB82 WEST 1234 5698 7654 32", "NO93 8601 1117 947"],
    "national id": ["078-05-1120", "11010519491231002X", "AB 12 34 56 C"],
    "phone number": [
        "+1 415 555 0132",
        "+44 (0)20 7946 0958",
        "+8613800138000",
        "(415) 555-0132",
        "415-555-0132",
        "13800138000",
        "138 0013 8000",
        "415 555-0132",
        "415/555-0132",
        "(020) 7946 0958",
        "(02) 5550 1234",
        "(11) 91234-5678",
        "(912) 345-67-89",
        "090-1234-5678",
    ],
    "API key": [
        *(prefix + FILLER for prefix in ("sk-", "sk-ant-api03-", "ghp_", "hf_", "AIza", "xoxb-")),
        "AKIA" + "FAKE" * 4,
        "sk_live_" + FILLER,
    ],
    "token": ["eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln"],
    "private key": [f"-----BEGIN RSA PRIVATE KEY-----\n{FILLER}\n-----END RSA PRIVATE KEY-----"],
}
PLANTED = [(kind, value) for kind, values in VALUES.items() for value in values]


def full_width(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text)


DISGUISES = [
    lambda text: text,
    lambda text: "".join(f"\\u{ord(char):04x}" for char in text),
    lambda text: "".join(f"&#{ord(char)};" for char in text),
    lambda text: "".join(f"%{byte:02X}" for byte in text.encode()),
    lambda text: text.replace(" ", "\u00a0"),
    lambda text: text.replace(" ", "&nbsp;").replace("@", "&commat;"),
    "\u200b".join,
    full_width,
    quote,
]
WRAPPERS = [json.dumps, lambda text: json.dumps({"text": text}, ensure_ascii=False)]


def test_each_kind_is_found_in_any_surroundings_and_spelling():
    rng = random.Random(1)
    lefts = ["", "see ", "line\n", "\t", "号码为：", "x=", '"', "(", "a, "]
    rights = ["", " now", "\nnext", "。谢谢", ". Then", '"', ")", ", b"]
    for kind, value in PLANTED * 60:
        left, right = rng.choice(lefts), rng.choice(rights)
        text, expected = left + rng.choice(DISGUISES)(value) + right, f"{left}[{kind}]{right}"
        for wrap in rng.choices(WRAPPERS, k=rng.randrange(4)):
            text, expected = wrap(text), wrap(expected)
        assert scrub(text) == expected, text
        assert kinds(text) == {kind}, text


@pytest.mark.parametrize(("kind", "value"), PLANTED)
def test_each_kind_is_found_in_base64_and_in_a_query(kind, value):
    encoded = base64.b64encode(f"the value is {value}".encode()).decode()
    assert scrub(f"body: {encoded} sent") == f"body: [{kind}] sent"
    assert kind in kinds(f"/find?q={quote_plus(value)}&n=1")


# What is between ‹ and › must go, and nothing else.
MARKED = [
    "password=‹hunter2›&user=jane",
    "DB_PASSWORD=‹p&ss;w0rd!› next",
    "password: ‹hunter›, then",
    "password:\n  ‹hunter2›",
    "passphrase: ‹correct horse battery staple›\nnext",
    "User Id=sa;Password=‹Pa55 word›;Database=shop",
    "password=‹(пароль)› password=‹芝麻123›",
    '{"password": "‹, [abc]›", "pwd": "‹[abc]›"}',
    "HF_TOKEN: ‹abcdefghi›",
    "https://x.example/v1?key=‹abcdef1234567890abcdef›",
    "https://‹abcdef1234567890abcdef›@localhost/1",
    'Set-Cookie: ‹a="b"; Path=/›',
    "1.‹4111 1111 1111 1111›",
    "call me at ‹4155550132›",
    "ring ‹0161 496 0123›, ‹01632 960123›, ‹0491 570 156›, ‹02 5550 1234› or ‹0171 3920012›",
    "**Password:** ‹hunter2›",
    "my password is ‹hunter2›.",
    "mysql --password ‹hunter2› shop",
    "curl -u jane:‹hunter2› localhost",
    "<password>‹hunter2›</password>",
    '{"api_key": "‹two \\"quoted\\" words›", "n": 1}',
    '{"apiKey":"‹cut off her›',
    "{'client_secret': '‹abc›', 'max_tokens': 5}",
    "Client(api_key='‹abc›', retries=2)",
    "os.environ['OPENAI_API_KEY'] = '‹abc›'",
    '{"name": "X-Api-Key", "value": "‹abc›"}',
    "[(b'x-api-key', b'‹abc123xyz›')]",
    '{"cookies": {"sid": "‹abc›", "more": ["‹def›"]}, "keep": "this"}',
    '{"token": "‹abcdefgh›"}',
    "Authorization: ‹Bearer abc›\nAccept: */*",
    "Authorization: ‹Basic amFuZTpodW50ZXIy›",
    "Cookie: ‹sid=abc; theme=dark›\r\nHost: x",
    "sent Bearer ‹abc123def456› to it",
    "postgres://jane:‹p@ss:w0rd›@db.example.com:5432/shop",
    "redis://:‹hunter2›@localhost",
    "https://x.example/a?access_token=‹abc›&page=2",
    "AWS_SECRET_ACCESS_KEY=‹abc/def+ghi›",
    "密码：‹abc123›，请保管",
    "我的密码是‹abc123›。",
    '{"密码": "‹芝麻开门›"}',
    "卡号‹4111111111111111›已冻结",
    "身份证‹11010519491231002X›，手机‹13800138000›",
    "card‹4111111111111111›",
    "order 2024 ‹4111 1111 1111 1111› 123 12/29",
    "‹4111111111111111› ‹5555555555554444›",
    "‹4111111111111111›,‹13800138000›,‹13900139000›",
    "LIKE '%‹4111111111111111›%'",
    "‹4111111111111111›.0",
    '{"phone": "‹4155550132›", "ssn": "‹078051120›", "cvv": "‹123›"}',
    "tel: ‹020 7946 0958› today",
    "-----".join(["‹", "BEGIN PRIVATE KEY", "\nMIIfake\ncutoff›"]),
    "‹sk-FAKE0000canary›",
    'File "‹/home/jane/shop›/agent.py", line 3',
    'File "‹/any/where›/agent.py", line 3',
    "at run (‹/app/dist›/index.js:10:5)",
    "at ‹file:///Users/jane/shop›/index.mjs:10:5",
    "in ‹/Users/jane.roe› and ‹~/shop›/a.txt.",
    "PATH=‹/usr/bin›:‹/home/jane/bin›",
    "open ‹C:\\Users\\nick\\tmp›\\agent.py failed",
    "‹C:\\Users\\Jane Roe\\OneDrive - Acme›\\a.csv",
    "‹D:/code/shop›/a.py",
    "‹\\\\files\\Users\\jane›\\a.txt",
    "‹/home/张三›/a.py",
    "‹/home/jane/my project/evals›/a.py",
    "‹/any/where›/run.jsonl",
    "‹c:\\new›\\a.txt",
    "‹\\\\files\\share\\jane›\\a.txt",
    "sqlite:‹////home/jane›/a.db",
]
LABEL = r"\[[A-Za-z -]+\]"


@pytest.mark.parametrize("marked", MARKED)
@pytest.mark.parametrize("depth", range(3))
def test_the_value_goes_and_its_surroundings_stay(marked, depth):
    marked = marked.replace("‹", "\x01").replace("›", "\x02")
    for _ in range(depth):
        marked = json.dumps(marked).replace("\\u0001", "\x01").replace("\\u0002", "\x02")
    kept = re.split("\x01.*?\x02", marked, flags=re.DOTALL)
    scrubbed = scrub(re.sub("[\x01\x02]", "", marked))
    assert re.fullmatch(LABEL.join(map(re.escape, kept)), scrubbed), scrubbed
    assert scrub(scrubbed) == scrubbed


HARMLESS = [
    "4bf92f3577b34da6a3ce929d0e0e4736 00f067aa0ba902b7 ab4111111111111111cd",
    '"span_id": "4111111111111111"',
    "41111111-1111-1111-8111-138001380001",
    "1783468800 1783468800123 1783468800123456 1783468800123456789 107505301260286111",
    "2026-07-08T10:00:00.123456+08:00 2026-07-08 10:00:00 +0800 20260708100000",
    "0.4111111111111111 3.13800138000 +12.3456789012345 1,234,567.89 4111111111111112",
    "INV-010-2026-0001 080-0000-0017, Jul 07 2026 1030, 06 07 08 09 10, 07.08.26.10.30",
    "Nature (12) 1999-2004, (01) 09501101530003, 100 200-3000, 0.0161 496 0123, 030/12345678",
    "v1.46.2 10.0.19045.3803 192.168.100.1000 react@18.2.0 logo@2x.png",
    "gpt-4o-2024-08-06 claude-3-5-sonnet@20240620 call_4111111111111111 sk-learn-pipeline",
    '{"input_tokens": 12345678, "max_tokens": 600, "token": "the", "first_token": 0.12345678}',
    '{"password": null, "api_key": "", "secret": "***", "auth": "none"}',
    '{"password": {"type": "string"}, "required": ["password", "email"]}',
    '{"text": "Enter your password:", "role": "user"}',
    "Reset your password today. The password is incorrect. Prior authorization: not required",
    "the bearer instruments; a secret: be kind; Basic information",
    "GET /api/users/42 https://example.com/home/about /v1/chat/completions and/or </tmp>",
    "Q:\nWhy?\nA:\nBecause 100% of R&D &amp; sales\u00a0agree，密码错误。",
]


@pytest.mark.parametrize("text", HARMLESS)
def test_what_only_looks_sensitive_comes_back_unchanged(text):
    for spelling in text, json.dumps(text), json.dumps(json.dumps(text)):
        assert scrub(spelling) == spelling
        assert not kinds(spelling)


def test_random_ids_and_images_stay_whole():
    rng = random.Random(1)
    ids = " ".join(rng.randbytes(size).hex() for size in (16, 32) * 5000)
    image = f"data:image/png;base64,{base64.b64encode(rng.randbytes(500_000)).decode()}"
    assert scrub(ids) == ids
    assert scrub(image) == image


def test_a_path_is_taken_out_but_is_no_finding():
    assert (scrub("/home/jane/a.py"), kinds("/home/jane/a.py")) == ("[path]/a.py", set())


def test_lone_surrogates_are_replaced():
    assert scrub("a\ud800b\udc00") == "a\ufffdb\ufffd"


PIECES = [
    "\\",
    "\\u00",
    "\\ud800",
    "%",
    "%E5",
    "&#",
    '"',
    "'",
    "\u200b",
    "密码",
    "password",
    "=",
    ":",
]
PIECES += ["[", "{", " ", "/home/", "C:\\", "4111", "@", "a.bc", "\ud800", "Basic ", "cookie"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_no_text_hides_a_value_that_follows_it(noise):
    assert b"jane" not in scrub(f"{noise} jane@example.com").encode()


def test_the_users_patterns_see_decoded_text():
    scrubber = pickle.loads(pickle.dumps(Scrubber([r"ACC-\d{4}", "机密", "z*"])))
    assert scrubber.scrub("a ACC%2D1234 \\u673a\\u5bc6") == "a [custom pattern] [custom pattern]"
    assert Scrubber([r"\b77\d\d\b"]).scrub_value("n", [7712, 12]) == ["[custom pattern]", 12]


def test_a_bad_pattern_is_named():
    with pytest.raises(SpansiteError, match=r"\(\?<=a\)b.*not a valid pattern"):
        Scrubber(["(?<=a)b"])


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("http.request.header.authorization", ["abc"], ["[credential]"]),
        ("db.password", 1234, "[password]"),
        ("credentials.user", "jane", "[credential]"),
        ("a", {"b": [{"apiKey": "x", "n": 1.5}]}, {"b": [{"apiKey": "[API key]", "n": 1.5}]}),
        ("a", {"cookies": {"sid": "x"}}, {"cookies": "[credential]"}),
        ("password", {"type": "basic", "value": "x"}, "[password]"),
        ("a", {"name": "Cookie", "value": "x"}, {"name": "Cookie", "value": "[credential]"}),
        ("a", {"name": "x", "value": "a@b.cd"}, {"name": "x", "value": "[e-mail]"}),
        ("a", {"a@b.cd": 1, "e@f.gh": 2}, {"[e-mail]": 1, "[e-mail] 2": 2}),
        ("a", [4111111111111111, 4111111111111111.0], ["[card number]"] * 2),
        ("user.phone", 4155550132, "[phone number]"),
    ],
)
def test_structured_values_are_masked_at_any_depth(key, value, expected):
    before = json.dumps(value)
    assert SCRUBBER.scrub_value(key, value) == expected
    assert json.dumps(value) == before
    assert SCRUBBER.kinds_in(key, value) == set(re.findall(r'"\[(.+?)\]', json.dumps(expected)))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("gen_ai.usage.input_tokens", 12345678),
        ("llm.token_count.prompt", "12345678"),
        ("time_to_first_token", 1.2345678e-05),
        ("parent_span_id", "4111111111111111"),
        ("has_password", True),
        ("password", {"type": "string", "description": "Theirs"}),
        ("n", [107505301260286111, 10**400, float("inf"), None]),
    ],
)
def test_counts_ids_and_schemas_are_left_alone(key, value):
    assert SCRUBBER.scrub_value(key, value) == value
    assert not SCRUBBER.kinds_in(key, value)


def test_values_may_nest_deeper_than_the_stack():
    value = {"password": "x"}
    for _ in range(3000):
        value = [value]
    assert SCRUBBER.kinds_in("a", value) == {"password"}
    value = SCRUBBER.scrub_value("a", value)
    for _ in range(3000):
        (value,) = value
    assert value == {"password": "[password]"}
