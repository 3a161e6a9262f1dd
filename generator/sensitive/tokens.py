"""Keys, tokens and addresses that their shape gives away."""

import re

from .rule import SPACE, Range, Rule

_API_KEYS = (
    r"sk-[\w-]{12,}",  # OpenAI, Anthropic, OpenRouter, DeepSeek, Langfuse
    r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,}",  # Stripe
    r"(?:AKIA|ASIA)[0-9A-Z]{16}\b|ABSK[\w+/=]{40,}",  # AWS
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",  # Google
    r"gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w.-]{16,}",  # GitHub, GitLab
    r"xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,}",  # Slack
    r"(?:hf|gsk|r8|npm|pcsk|sk|fw)_[A-Za-z0-9]{24,}\w*",  # Hugging Face, Groq, Replicate, npm…
    r"(?:xai|pplx|csk)-[A-Za-z0-9]{24,}|(?:nvapi|tvly|pypi)-[\w-]{28,}",  # xAI, Perplexity…
    r"lsv2_[a-z]{2}_\w{20,}|pylf_v\d_\w{20,}|dapi[0-9a-f]{32}",  # LangSmith, Logfire, Databricks
    r"SG\.[\w-]{16,}\.[\w-]{16,}|shp(?:at|ss|ca)_\w{24,}|do[por]_v1_\w{32,}",  # SendGrid…
    r"LTAI[A-Za-z0-9]{12,}|AKID[A-Za-z0-9]{28,}",  # Alibaba Cloud, Tencent Cloud
)

_KEY_ARMOUR = r"[A-Z0-9 +]*PRIVATE[ +]KEY(?:[ +]BLOCK)?-----"
# Both bodies stop at the next armour line, so a text full of first lines is still read once.
_WHOLE_BODY = rf"(?:-?[^-])*-----END{_KEY_ARMOUR}"
_TRUNCATED_BODY = r'(?:-?[^-"])*[\w+/=]'

_LETTER = r"(?:[A-Za-z0-9\x{c0}-\x{52f}]|\\+u0[0-5][0-9a-fA-F]{2})"
_MAILBOX = rf"(?:\b[OoDd]')?(?:{_LETTER}|[_.+-])+|[\x{{4e00}}-\x{{9fff}}]{{1,4}}"
_DOMAIN = rf"(?:(?:{_LETTER}|-)+\.)+[A-Za-z]{{2,}}"

_FILE_NAME = re.compile(rb"@\dx\.(?:png|jpe?g|gif|webp|svg)$")
_URL_USER = re.compile(rb"://[\w.-]*:[\w@:]*\Z")
_WORDS = re.compile(rb"(?:sk-)?[A-Z]?[a-z]{1,15}(?:[-_][a-z]{1,15})*\.?")


def _unless_words(text: bytes, start: int, end: int) -> Range | None:
    """Spare `sk-learn-pipeline` and `bearer instruments`."""
    return None if end - start < 32 and _WORDS.fullmatch(text, start, end) else (start, end)


def _if_mailbox(text: bytes, start: int, end: int) -> Range | None:
    """Spare `logo@2x.png`, and the host after a URL's password, which has a rule of its own."""
    in_url = _URL_USER.search(text, max(start - 100, 0), start)
    return None if in_url or _FILE_NAME.search(text, start, end) else (start, end)


RULES = (
    Rule("private key", rf"(-----BEGIN{_KEY_ARMOUR}(?:{_WHOLE_BODY}|{_TRUNCATED_BODY}))", ""),
    Rule("API key", f"({'|'.join(_API_KEYS)})", r"\b|_", _unless_words),
    # These prefixes are long enough to trust in the middle of a word.
    Rule("API key", r"(sk-(?:proj|ant|or-v1|svcacct)-[\w-]{20,})", ""),
    Rule("token", r"(eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]+)*)", ""),
    Rule("token", rf"(?i:bearer)(?:{SPACE}|\+)+([\w.~+/|-]{{8,}}=*)", confirm=_unless_words),
    Rule("password", r"""[^\s/:@"]*:([^\s/"]+|[^\s\d/@":][^\s@":]*)@[\w\[]""", "://"),
    Rule(
        "password", r"""(?:-u|--user)[ =]\\*["']?[\w.@-]+:([^\s"'\\]*[^\s\d"'\\][^\s"'\\]*)""", " "
    ),
    Rule("token", r"([\w-]{20,})@", "://"),
    Rule("e-mail", rf"((?:{_MAILBOX})@{_DOMAIN})", "", _if_mailbox),
)
