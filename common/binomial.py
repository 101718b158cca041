"""The exact (Clopper-Pearson) interval of a proportion. SciPy has it too, and would add 110 MB to the install."""

from math import exp, lgamma, log, log1p

_TAIL = 0.025
"""The probability on each side of a 95% interval."""
_NEWTON_STEPS = 8


def exact_interval(successes: int, trials: int) -> tuple[float, float]:
    """The ends of the 95% interval."""
    return _lower_bound(successes, trials), 1 - _lower_bound(trials - successes, trials)


def _lower_bound(k: int, n: int) -> float:
    """The p at which k or more successes have the probability `_TAIL`.

    The log of that probability is concave in log p, so Newton's method always converges.
    """
    if k in (0, n):
        return _TAIL ** (1 / n) if k else 0.0
    log_ways, log_p = lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1), log(k / n)
    for _ in range(_NEWTON_STEPS):
        p = exp(log_p)
        ratio = _tail_over_first_term(k, n, p)
        log_tail = log_ways + k * log_p + (n - k) * log1p(-p) + log(ratio)
        log_p -= (log_tail - log(_TAIL)) * ratio / k
    return exp(log_p)


def _tail_over_first_term(k: int, n: int, p: float) -> float:
    """P(X >= k) / P(X = k). The terms shrink, as p is at most k / n."""
    total = term = 1.0
    for count in range(k, n):
        term *= (n - count) / (count + 1) * p / (1 - p)
        total += term
        if term < 1e-17:
            break
    return total
