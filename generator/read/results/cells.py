"""One value of a result, as JSON holds it or as a person or a spreadsheet spelled it.

Each `as_` function raises ValueError, with the cause, for a value that is not of its kind.
"""

import ast
import json
import math
import re
import reprlib
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import Any

from ...jsontext import loads
from ...model.results import Verdict

_MISSING = {"", "-", "–", "—", "na", "n/a", "<na>", "nan", "none", "null", "inf", "-inf"}
_MISSING |= {"infinity", "-infinity", "#n/a", "#div/0!", "#num!", "#value!"}
_YES = {"true", "t", "yes", "y", "pass", "passed", "ok", "success", "correct", "✓", "✔", "✅"}
_NO = {"false", "f", "no", "n", "fail", "failed", "failure", "incorrect", "✗", "✘", "❌"}
# What spreadsheets write for TRUE and FALSE in other languages.
_YES |= {"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина", "是"}
_NO |= {"falsch", "faux", "falso", "onwaar", "ложь", "否"}
_FLAGS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
_NOT_JUDGED: dict[str, Verdict] = {
    "error": "errored",
    "errored": "errored",
    "skip": "skipped",
    "skipped": "skipped",
    "unscored": "unscored",
}

# A leading zero makes an id, not a number.
_NUMBER = re.compile(r"[-+]?(?!0\d)[.,]?\d[\d.,]*(?:e[-+]?\d+)?", re.ASCII)
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS_GAP = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)


def is_missing(value: Any) -> bool:
    """Whether the value stands for "none given", where a number or a verdict was expected."""
    if isinstance(value, str):
        return value.strip().lower() in _MISSING
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def mostly(parse: Callable[[Any], object], values: Iterable[Any]) -> bool:
    """Whether `parse` accepts more than half of the values that are given."""
    lead = 0
    for value in filterfalse(is_missing, values):
        try:
            parse(value)
            lead += 1
        except ValueError:
            lead -= 1
    return lead > 0


def as_text(value: Any) -> str:
    """Structured values become JSON text."""
    if isinstance(value, str):
        return value
    return "" if is_missing(value) else json.dumps(value, ensure_ascii=False)


def as_name(value: Any) -> str:
    """An id or a label. The numbers 7 and 7.0 are both "7", and the text "007" stays as it is."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return as_text(value).strip()


def decimal_mark(value: Any) -> str:
    """The decimal mark that a value proves: "," for "0,5", but none for "1,500"."""
    if not isinstance(value, str) or _AMBIGUOUS.fullmatch(digits := _folded(value).strip("% ")):
        return ""
    last = max(".,", key=digits.rfind)
    return last if digits.count(last) == 1 and _NUMBER.fullmatch(digits) else ""


def as_number(value: Any, mark: str = "") -> float | None:
    """A score. Yes is 1, no is 0 and 75% is 0.75. `mark` is the column's decimal mark, if known."""
    if isinstance(value, int | float) and abs(value) < 1e150:  # Its square must be finite.
        return float(value)
    if isinstance(value, str) and mark != "," and _PLAIN.fullmatch(value):
        return float(value)
    if is_missing(value):
        return None
    if isinstance(value, str):
        if (flag := _FLAGS.get(value.strip().lower())) is not None:
            return float(flag)
        word = _folded(value)
        digits = word.removesuffix("%").rstrip()
        if _NUMBER.fullmatch(digits) and (plain := _plain(digits, mark)).count(".") < 2:
            # Moving the point in the text is exact, where dividing by 100 is not.
            return as_number(float(plain if digits == word else plain + "e-2"))
    raise ValueError(f"{reprlib.repr(value)} is not a number")


def _folded(text: str) -> str:
    """Plain lower-case characters, with no spaces or apostrophes between thousands."""
    word = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    return _THOUSANDS_GAP.sub("", word)


def _plain(digits: str, mark: str) -> str:
    """The number with a decimal point and no thousands separators."""
    grouped = _GROUPED.fullmatch(digits)
    if grouped and _AMBIGUOUS.fullmatch(digits):
        if not mark and grouped[1] == ",":
            raise ValueError(f"the comma in {digits!r} may mark decimals or thousands")
        if grouped[1] == (mark or "."):
            grouped = None
    return (digits.replace(grouped[1], "") if grouped else digits).replace(",", ".")


def as_verdict(value: Any) -> Verdict | None:
    if isinstance(value, str) and (verdict := _NOT_JUDGED.get(value.strip().lower())):
        return verdict
    try:
        number = as_number(value)
        return None if number is None else verdict_of({0.0: False, 1.0: True}[number])
    except (ValueError, KeyError):
        raise ValueError(f"{reprlib.repr(value)} is neither a pass nor a fail") from None


def verdict_of(passed: bool | None) -> Verdict:
    return "unscored" if passed is None else "passed" if passed else "failed"


def as_error(value: Any) -> str:
    """An error's text, or nothing for the many ways to say that there was none."""
    text = as_name(value)
    word = text.lower()
    return "" if word in _MISSING or word in {"false", "no", "0", "{}", "[]"} else text


def as_list(value: Any, separators: str = "") -> tuple[str, ...]:
    """A list, or a cell that holds one as JSON, as Python prints it, or between `separators`."""
    if isinstance(value, str):
        value = _listed(value.strip(), separators)
    items = value if isinstance(value, list) else [value]
    return tuple(filter(None, map(as_name, items)))


def _listed(cell: str, separators: str) -> Any:
    if is_missing(cell):
        return []
    if cell.startswith("[") and cell.endswith("]"):
        if cell[1:].lstrip().startswith("'") and not _QUOTED.sub("", cell).strip("[], \r\n"):
            # One by one, as NumPy prints no commas and Python would join the strings.
            return [_literal(quoted) for quoted in _QUOTED.findall(cell)]
        if isinstance(items := _literal(cell), list):
            return items
        cell = cell[1:-1] if separators else cell
    return re.split(f"[{separators}]", cell) if separators else cell


def as_mapping(value: Any) -> dict[str, Any]:
    """An object, or a cell that holds one as JSON or as Python prints it."""
    if is_missing(value) or value == []:
        return {}
    mapping = _literal(value) if isinstance(value, str) else value
    if not isinstance(mapping, dict):
        raise ValueError(f"{reprlib.repr(value)} is not an object of names and values")
    return mapping


def as_texts(value: Any) -> dict[str, str]:
    """The filled entries of an object, as text."""
    return {key: text for key, item in as_mapping(value).items() if (text := as_name(item))}


def _literal(text: str) -> Any:
    """The JSON value that the text spells, in JSON or in Python; else the text itself."""
    try:
        try:
            return loads(text)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):
                return loads(json.dumps(ast.literal_eval(text.strip())))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return text
