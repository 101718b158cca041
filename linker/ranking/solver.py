"""The integer linear program that picks one option for each mention, for the greatest total of points."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

Table = Sequence[Sequence[int]]
_Links = dict[int, dict[int, Table]]

LARGEST_PROGRAM = 2_000
"""In pairs of options. A larger component loses its weakest links until it fits."""

# One worker and a limit in CP-SAT's own work units, not in seconds, give the same answer on every run.
_PARAMETERS = (
    "num_workers:1 max_deterministic_time:0.2 catch_sigint_signal:false cp_model_presolve:false "
    "cp_model_probing_level:0 symmetry_level:0"
)


def solve(points: Table, bonuses: Mapping[tuple[int, int], Table]) -> list[int]:
    """`points[m][a]` is earned by option a of mention m, and `bonuses[m, n][a][b]` by a together with n's b.

    Of equally good answers, the one with earlier options wins.
    """
    own = [list(row) for row in points]
    alive = [list(range(len(row))) for row in points]
    links: _Links = {mention: {} for mention in range(len(points))}
    for (first, second), table in bonuses.items():
        links[first][second], links[second][first] = table, list(zip(*table, strict=True))
    _presolve(own, alive, links)
    choices = [options[0] for options in alive]
    for component in _components(links):
        for mention, option in _run_program(component, own, alive, links).items():
            choices[mention] = option
    return choices


def _presolve(own: list[list[int]], alive: list[list[int]], links: _Links) -> None:
    """Drop options that lose whatever the other mentions choose, and fold settled mentions into constants."""

    def beats(mention: int, better: int, worse: int) -> bool:
        lead = own[mention][better] - own[mention][worse]
        for other, table in links[mention].items():
            lead += min(table[better][option] - table[worse][option] for option in alive[other])
        return lead > 0 or (lead == 0 and better < worse)

    changed = True
    while changed:
        changed = False
        for mention in list(links):
            options = alive[mention]
            for option in options[::-1]:
                if any(other != option and beats(mention, other, option) for other in options):
                    options.remove(option)
                    changed = True
            if len(options) == 1:
                for other, table in links.pop(mention).items():
                    del links[other][mention]
                    own[other] = [a + b for a, b in zip(own[other], table[options[0]], strict=True)]
                changed = True


def _components(links: _Links) -> Iterator[list[int]]:
    seen: set[int] = set()
    for start in links:
        if start not in seen:
            seen.add(start)
            component = [start]
            for mention in component:
                reached = [other for other in links[mention] if other not in seen]
                seen.update(reached)
                component += reached
            yield sorted(component)


def _strongest_links(component: list[int], alive: list[list[int]], links: _Links) -> Iterator[tuple[int, int]]:
    def spread(pair: tuple[int, int]) -> int:
        cells = [links[pair[0]][pair[1]][a][b] for a in alive[pair[0]] for b in alive[pair[1]]]
        return min(cells) - max(cells)

    size = 0
    for first, second in sorted(((m, n) for m in component for n in links[m] if m < n), key=spread):
        size += len(alive[first]) * len(alive[second])
        if size > LARGEST_PROGRAM:
            return
        yield first, second


def _run_program(component: list[int], own: list[list[int]], alive: list[list[int]], links: _Links) -> dict[int, int]:
    # Imported late, and not as `cp_model`, which brings pandas: most texts never get here.
    from ortools.linear_solver import pywraplp

    solver = pywraplp.Solver.CreateSolver("CP_SAT")
    solver.SetSolverSpecificParametersAsString(_PARAMETERS)
    objective = solver.Objective()
    objective.SetMaximization()
    # A point outweighs all the small penalties that favour earlier options.
    scale = 1 + sum(alive[mention][-1] for mention in component)
    picked = {}
    for mention in component:
        exactly_one = solver.Constraint(1, 1)
        for option in alive[mention]:
            picked[mention, option] = variable = solver.BoolVar("")
            exactly_one.SetCoefficient(variable, 1)
            objective.SetCoefficient(variable, scale * own[mention][option] - option)
    for first, second in _strongest_links(component, alive, links):
        # The tight formulation: the pairs that an option is in sum to that option's own variable.
        sums = defaultdict(lambda: solver.Constraint(0, 0))  # type: ignore[var-annotated]
        for a in alive[first]:
            for b in alive[second]:
                both = solver.BoolVar("")
                objective.SetCoefficient(both, scale * links[first][second][a][b])
                sums[first, a].SetCoefficient(both, 1)
                sums[second, b].SetCoefficient(both, 1)
        for choice, constraint in sums.items():
            constraint.SetCoefficient(picked[choice], -1)
    if solver.Solve() not in (solver.OPTIMAL, solver.FEASIBLE):
        return {mention: max(alive[mention], key=own[mention].__getitem__) for mention in component}
    return {mention: option for (mention, option), variable in picked.items() if variable.solution_value() > 0.5}
