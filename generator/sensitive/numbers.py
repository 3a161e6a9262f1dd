"""Card, bank, phone and national id numbers, told from the ids and times that resemble them."""

import re
from collections.abc import Callable

from .rule import Range, Rule

# A plus sign among the separators is a space in a URL's query.
# A number starts after neither a digit nor a decimal point.
_START = r"^\.?|[^\d.]|\D\."
_END = r"(?:\D|$)"
_GAP = r"(?:[ .+_-]|  | - )"

_CARD = (
    rf"[2-6]\d{{3}}(?:{_GAP}?\d{{4}}){{2}}{_GAP}?\d{{1,4}}(?:{_GAP}?\d{{1,3}})?"
    rf"|3\d{{3}}{_GAP}\d{{6}}{_GAP}\d{{4,5}}|62\d{{4}}{_GAP}\d{{13}}"
)
_ISSUERS = re.compile(
    rb"""4\d{12}(?:\d{3}){0,2}                                       # Visa
    | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}  # Mastercard
    | 3[47]\d{13}                                                    # American Express
    | 3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?                             # Diners Club
    | 35[2-8]\d{13} | 220[0-4]\d{12}                                 # JCB, Mir
    | (?:5[06-8]|6\d)\d{14} | 62\d{15,17}                            # Maestro, Discover, UnionPay
    """,
    re.VERBOSE,
)
_LUHN_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")

_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL",
    19: "MK SI",
    20: "AT BA EE KZ LT LU XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "PT",
    26: "IS TR",
    27: "FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU",
    31: "MT SC",
    33: "RU",
}
_IBAN = "|".join(
    rf"(?i:{countries.replace(' ', '|')})\d\d(?:[ +-]?[A-Za-z0-9]){{{length - 4}}}"
    for length, countries in _IBAN_COUNTRIES.items()
)

_BIRTH_DATE = r"(?:19|20)\d\d ?(?:0[1-9]|1[0-2]) ?[0-3]\d"
_RESIDENT_ID = rf"[1-8]\d{{5}}[ -]?{_BIRTH_DATE}[ -]?\d{{3}}[\dXx]"
_SSN = r"[0-8]\d\d-\d\d-\d{4}|[0-8]\d\d[ +]\d\d[ +]\d{4}"
_NINO = r"[A-CEGHJ-TW-Z]{2}(?:[ +]?\d\d){3}[ +]?[A-D]"

_INTERNATIONAL = r"\+[1-9](?:\)?[ .+-]?\(?\d){8,14}"
_NATIONAL = (
    r"(?:1[ .-]?)?\(\d{3}\)[ +-]?\d{3}[ .-]?\d{4}",  # North America
    r"(?:1[.-])?(?:\d{3}-\d{3}-|[2-9]\d\d\.\d{3}\.|[2-9]\d\d [2-9]\d\d )\d{4}",
    r"[2-9]\d\d[ +/][2-9]\d\d-\d{4}",
    r"(?:(?:00)?86[ -]?)?1[3-9]\d(?:\d{8}|[ +-]\d{4}[ +-]?\d{4})",  # China
    r"0[1-9]\d{1,2}-[2-9]\d{6,7}",
    r"07\d{3} \d{3} ?\d{3}|02\d \d{4} \d{4}",  # Britain
    r"0[1-38]\d\d \d{3} \d{4}|01\d{3} \d{3} ?\d{3}",
    r"04\d\d \d{3} \d{3}|0[2378] [3-9]\d{3} \d{4}",  # Australia
    r"01[5-7]\d[ /]\d{7,8}",  # Germany
    r"0[12789]0-(?:[13-9]\d|2[1-9])\d\d-\d{4}",  # Japan, Korea. With a year in it, it is an id.
    r"\([1-9]\d\)[ +]?9\d{4}-\d{4}|\(\d{3}\)[ +]?\d{3}-\d\d-\d\d",  # Brazil, Russia
    r"\(0[1-9]\d{0,3}\)[ +]?\d{3,4}[ +-]?\d{3,4}",  # Any area code in brackets
    r"00[1-9]\d{0,2} \d{1,4}(?: \d{2,8}){1,4}",  # With 00 for the plus sign
)

_REACH = 40  # How far to look on each side of a number.
_NAMED_AS_ID = re.compile(
    rb"""(?:(?:span|trace|parent)[_. ]?id[\\"':= ]*(?:0x)?"""
    rb"|\b(?:call|toolu|msg|resp|chatcmpl)[_-])$",
    re.IGNORECASE,
)
_UUID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_GLUED = re.compile(rb"[A-Za-z0-9]*")
_HEX_OR_CODE = re.compile(rb"(?:0x)?[a-f]+|.*\d.*", re.IGNORECASE)
_LONG_HEX = re.compile(rb"[0-9a-f]{8,}")
_DECIMAL = re.compile(rb"\+\d+\.\d+")
_NOT_ALPHANUMERIC = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())


def _bare(number: bytes) -> bytes:
    return number.translate(None, _NOT_ALPHANUMERIC)


def _is_part_of_id(text: bytes, start: int, end: int) -> bool:
    left = max(start - _REACH, 0)
    if _NAMED_AS_ID.search(text, left, start):
        return True
    if any(m.start() < end and start < m.end() for m in _UUID.finditer(text, left, end + _REACH)):
        return True
    sides = text[left:start][::-1], text[end : end + _REACH]
    before, after = (match[0] if (match := _GLUED.match(side)) else b"" for side in sides)
    rest_of_id = _HEX_OR_CODE if text[start:end].isalnum() else _LONG_HEX
    return bool(rest_of_id.fullmatch(before[::-1] + after))


def _checked(is_valid: Callable[[bytes], object]) -> Callable[[bytes, int, int], Range | None]:
    def confirm(text: bytes, start: int, end: int) -> Range | None:
        valid = is_valid(text[start:end]) and not _is_part_of_id(text, start, end)
        return (start, end) if valid else None

    return confirm


def _passes_luhn(digits: bytes) -> bool:
    summed = digits[::-2] + digits[-2::-2].translate(_LUHN_DOUBLED)
    return (sum(summed) - len(summed) * ord("0")) % 10 == 0


def _card(text: bytes, start: int, end: int) -> Range | None:
    """The last group may be no part of the card: an expiry date, or a security code."""
    for stop in end, start + len(text[start:end].rstrip(b"0123456789").rstrip(b" .+_-")):
        digits = _bare(number := text[start:stop])
        if _ISSUERS.fullmatch(digits) and _passes_luhn(digits) and number.count(b".") != 1:
            return None if _is_part_of_id(text, start, stop) else (start, stop)
    return None


def _is_iban(number: bytes) -> bool:
    """Letters of both cases are base64, of which one stretch in 97 would pass."""
    code = _bare(number).decode()
    remainder = int("".join(str(int(char, 36)) for char in code[4:] + code[:4])) % 97
    return remainder == 1 and code[2:] in (code[2:].upper(), code[2:].lower())


def _is_resident_id(number: bytes) -> bool:
    """ISO 7064 MOD 11-2, in which the check digit X stands for ten."""
    digits = _bare(number).decode().upper().replace("X", "A")
    return sum(int(digit, 11) << place for place, digit in enumerate(reversed(digits))) % 11 == 1


def _is_ssn(number: bytes) -> bool:
    return all(map(int, (number[:3], number[4:6], number[7:])))


def _is_international(number: bytes) -> bool:
    return not _DECIMAL.fullmatch(number) or len(number.partition(b".")[2]) == 10


def _number(kind: str, pattern: str, is_valid: Callable[[bytes], object] = bool) -> Rule:
    return Rule(kind, f"({pattern}){_END}", _START, _checked(is_valid))


RULES = (
    _number("national id", _RESIDENT_ID, _is_resident_id),
    Rule("card number", f"({_CARD}){_END}", _START, _card, overlaps=True),
    # After `1.` in a list. No decimal has spaces among its digits.
    Rule("card number", rf"([2-6]\d{{3}}(?:[ -]\d{{4}}){{3}}){_END}", r"\d\.", _card),
    Rule("IBAN", f"({_IBAN})(?:[^0-9a-f]|$)", r"\b|_|IBAN", _checked(_is_iban), overlaps=True),
    _number("national id", _SSN, _is_ssn),
    Rule("national id", rf"({_NINO})\b"),
    Rule("phone number", rf"({_INTERNATIONAL}){_END}", r"^|\D", _checked(_is_international)),
    _number("phone number", "|".join(_NATIONAL)),
)
