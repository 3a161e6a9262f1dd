"""Against values from scipy and statsmodels."""

import pytest

from spansite.analyse.statistics import mean, percentile, rate, sign_test


@pytest.mark.parametrize(
    ("passed", "cases", "interval"),
    [
        (0, 10, (0, 0.277533)),
        (8, 10, (0.490162, 0.943318)),
        (10, 10, (0.722467, 1)),
        (81, 100, (0.722212, 0.874852)),
    ],
)
def test_wilson(passed, cases, interval):
    assert rate([1] * passed + [0] * (cases - passed)).interval == pytest.approx(interval, abs=1e-6)


@pytest.mark.parametrize(
    ("ups", "downs", "p"),
    [(10, 2, 0.038574), (5, 15, 0.041389), (6, 0, 0.03125), (5, 0, 0.0625), (0, 0, 1), (4, 4, 1)],
)
def test_mcnemar(ups, downs, p):
    assert sign_test(ups, downs) == pytest.approx(p, abs=1e-6)


def test_the_sign_test_bears_thousands_of_changes():
    assert sign_test(5100, 4900) == pytest.approx(0.0466, abs=1e-4)
    assert sign_test(5000, 0) == 0


def test_paired_differences():
    difference = mean([1] * 10 + [-1] * 2 + [0] * 38)
    assert (difference.value, difference.stderr) == pytest.approx((0.16, 0.066148), abs=1e-6)
    assert difference.interval == pytest.approx((0.030353, 0.289647), abs=1e-6)


def test_too_little_gives_no_figure_rather_than_zero():
    assert mean([]) is None
    assert mean([0.5]).stderr is None


def test_percentiles_are_values_that_were_seen():
    assert [percentile(range(1, 21), share) for share in (0, 0.5, 0.95, 1)] == [1, 10, 19, 20]
