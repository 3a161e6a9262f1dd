"""Keeps the table in docs/vocabulary.md equal to the vocabulary. Run this file to refresh it."""

from pathlib import Path

from spansite.normalise.vocabulary import FIELDS

PAGE = Path(__file__).parents[2] / "docs" / "vocabulary.md"
HEADER = "| Field | Type | Published | Names |\n|---|---|---|---|\n"


def refreshed():
    rows = []
    for field, row in FIELDS.items():
        names = [f"`{name}`" for name in row.names.split()]
        names += [f"`{name}` (deprecated)" for name in row.deprecated.split()]
        rows.append(f"| `{field}` | {row.type} | {row.safe} | {', '.join(names)} |\n")
    return PAGE.read_text("utf-8").partition(HEADER)[0] + HEADER + "".join(rows)


def test_the_table_is_current():
    assert PAGE.read_text("utf-8") == refreshed(), "run: python tests/normalise/test_docs.py"


if __name__ == "__main__":
    PAGE.write_text(refreshed(), "utf-8")
