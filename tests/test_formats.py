"""Numbers as the pages show them."""

import pytest

from spansite.publish import formats


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0, "0.00"),
        (0.416, "0.42"),
        (0.0004, "0.0004"),
        (-0.00456, "−0.0046"),
        (0.3 - 0.1 - 0.2, "0.00"),
        (12345.6, "12,346"),
    ],
)
def test_a_small_score_keeps_its_digits_and_zero_has_no_sign(value, shown):
    assert formats.number(value) == shown


def test_a_difference_that_rounds_to_nothing_has_no_minus():
    assert formats.points(-0.0001) == "0.0 pts"
