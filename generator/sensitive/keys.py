"""Keys whose values are sensitive whatever their shape, such as `password` or `phone`."""

import re
from functools import lru_cache
from typing import NamedTuple

from .rule import raw_or_escaped


class Key(NamedTuple):
    """`names` match the end of a key. If `shape` is given, only values of that shape count."""

    kind: str
    names: str
    shape: re.Pattern[str] | None = None
    is_common_word: bool = False  # In prose it needs a value that looks like a secret.
    takes_line: bool = False  # A header: with no quotes, its value runs to the end of the line.
    is_number: bool = False

    def accepts(self, value: str) -> bool:
        return not _PLACEHOLDER.fullmatch(value) and bool(not self.shape or self.shape.match(value))


_PLACEHOLDER = re.compile(
    r"""null | none | nil | undefined | true | false | str | string | [*•.…\s-]* | xxx+ | [\[{][]}]?
    | [<\[_]* (?:redacted|masked|hidden|filtered|scrubbed) [a-z\s'_]* []>]?
    | (?:(?:bearer|basic)\s)? (?: <[a-z_\s-]+> | \$\{\w+\}? | \{\{(?:[\w\s.]+\}\})?
      | \[ (?:password|api|token|credential|phone|national|card|e-mail|private|path|custom)
        (?:\s[a-z]+)? \]? )""",
    re.IGNORECASE | re.VERBOSE,
)
# No count, time or word piece, which are also called tokens.
_OPAQUE = re.compile(r"(?![\d.:TZe+-]+(?:m?s)?$|<)[!-~]{8}")
_WORD_START = r"(?:\b|_)"
_JOIN = r"[_. -]?"

KEYS = (
    Key("password", rf"pass(?:word|wd|phrase|code)s?|pwd|{raw_or_escaped('密码', '密碼', '口令')}"),
    Key(
        "API key",
        rf"(?:api|access|secret|private|subscription|account|license|signing|encryption|master)"
        rf"{_JOIN}keys?|{raw_or_escaped('密钥', '秘钥')}",
    ),
    Key(
        "token",
        rf"(?:access|refresh|auth|{_WORD_START}id|api|session|bearer|bot|[cx]srf|secret|security)"
        rf"{_JOIN}token",
    ),
    Key("credential", rf"(?:client|api|app|webhook|jwt|signing){_JOIN}secret"),
    Key("API key", r"[?&]key", re.compile(r"[\w-]{20}")),
    Key("credential", r"jsessionid|phpsessid"),
    Key("credential", r"authorization|cookies?", is_common_word=True, takes_line=True),
    Key("credential", r"secrets?|credentials?", is_common_word=True),
    Key(
        "token",
        rf"token|amz-signature|{_WORD_START}(?:auth|sig|pass)|{raw_or_escaped('令牌')}",
        _OPAQUE,
        is_common_word=True,
    ),
    Key("credential", rf"{_WORD_START}(?:cv[vc]2?|pin)", re.compile(r"\d{3,8}$"), is_number=True),
    Key(
        "phone number",
        rf"(?:phone|mobile|{_WORD_START}(?:tel|fax|cell))(?:{_JOIN}(?:number|no))?"
        r"|call (?:me|us) (?:at|on)"
        rf"|{raw_or_escaped('电话', '手机', '手机号', '电话号码', '手机号码')}",
        re.compile(r"\+?(?:[ ().-]{0,2}\d){7,15}(?!\d)"),
        is_number=True,
    ),
    Key(
        "national id",
        rf"{_WORD_START}(?:ssn|nino)|(?:social{_JOIN}security|passport)(?:{_JOIN}(?:number|no))?"
        rf"|national{_JOIN}id|{raw_or_escaped('身份证', '身份证号', '身份证号码', '护照号')}",
        re.compile(r"[A-Za-z]{0,2}(?:[ -]?\d){6}"),
        is_number=True,
    ),
)

SUFFIX = r"(?:[_.]?(?:\d{1,3}|value|base|hash|confirm|confirmation))?"
LONGEST_NAME = 80

# A container of credentials may have been flattened into dotted keys.
_CONTAINER = re.compile(r"(?:^|\.)(cookies|credentials|secrets)\.", re.IGNORECASE)


@lru_cache(maxsize=4096)
def sensitive_key(name: str) -> Key | None:
    name = held[1] if (held := _CONTAINER.search(name)) else name[-LONGEST_NAME:].strip()
    return next((key for key in KEYS if re.search(f"(?i)(?:{key.names}){SUFFIX}$", name)), None)
