import random
from itertools import combinations, product

from hypothesis import given
from hypothesis import strategies as st

from kbgraph.linker.ranking.solver import solve


def total(points, bonuses, choices):
    own = sum(row[choice] for row, choice in zip(points, choices, strict=True))
    return own + sum(table[choices[first]][choices[second]] for (first, second), table in bonuses.items())


def problem(seed, mentions, most_options, least_options=1):
    chance = random.Random(seed)
    points = [
        [-chance.randrange(3) for _ in range(chance.randint(least_options, most_options))] for _ in range(mentions)
    ]
    pairs = [pair for pair in combinations(range(mentions), 2) if chance.random() < 0.7]
    return points, {(m, n): [[chance.randrange(4) for _ in points[n]] for _ in points[m]] for m, n in pairs}


@given(st.integers(), st.integers(1, 6))
def test_the_solver_agrees_with_brute_force(seed, mentions):
    points, bonuses = problem(seed, mentions, 4)
    best = max(total(points, bonuses, choices) for choices in product(*(range(len(row)) for row in points)))
    choices = solve(points, bonuses)
    assert total(points, bonuses, choices) == best
    assert solve(points, bonuses) == choices


def test_ties_go_to_the_earlier_options():
    assert solve([[0, 0, 0], [0, 0]], {}) == [0, 0]
    assert solve([[0, 0], [0, 0]], {(0, 1): [[1, 0], [0, 1]]}) == [0, 0]


def test_a_problem_too_large_to_prove_gets_the_same_good_answer_every_time():
    points, bonuses = problem(1, 30, 8, least_options=8)
    choices = solve(points, bonuses)
    assert choices == solve(points, bonuses)
    chance = random.Random(0)
    guesses = [total(points, bonuses, [chance.randrange(8) for _ in points]) for _ in range(100)]
    assert total(points, bonuses, choices) > max(guesses)
