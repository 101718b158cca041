import pytest
from scipy.stats import binomtest

from kbgraph.common.binomial import exact_interval


@pytest.mark.parametrize("trials", [1, 2, 3, 7, 40, 1_000, 3_000_000])
def test_the_interval_is_scipys(trials):
    for successes in {0, 1, 2, trials // 10, trials // 2, trials - 2, trials - 1, trials}:
        if 0 <= successes <= trials:
            expected = tuple(binomtest(successes, trials).proportion_ci())
            assert exact_interval(successes, trials) == pytest.approx(expected, rel=1e-6, abs=1e-11)
