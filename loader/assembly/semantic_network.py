"""Expands the Semantic Network's stated relations (SRSTR) into all that follow from them (NLM's SRSTRE2)."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import product


def expand(
    rules: Iterable[tuple[str, str, str, str]], tuis: Mapping[str, str], symmetric: Collection[str]
) -> set[tuple[str, str, str]]:
    """Every (subject, relation, object) that follows from rows of (subject, relation, object, link status).

    `isa` is transitive. Another relation holds between all descendants of its two ends if it is defined (D), between
    those ends alone if it is not inherited (DNI), and between none of their descendants if it is blocked (B).
    A symmetric relation is listed once, from the type with the lower TUI.
    """
    rules = [rule for rule in rules if rule[2]]
    children = defaultdict(set)
    for subject, relation, parent, _ in rules:
        if relation == "isa":
            children[parent].add(subject)

    def family(name: str) -> set[str]:
        found, waiting = {name}, [name]
        while waiting:
            new = children.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    holds: set[tuple[str, str, str]] = set()
    blocked: set[tuple[str, str, str]] = set()
    for subject, relation, target, status in rules:
        if relation == "isa":
            holds.update(product(family(target) - {target}, [relation], [target]))
        elif status == "DNI":
            holds.add((subject, relation, target))
        else:
            (blocked if status == "B" else holds).update(product(family(subject), [relation], family(target)))

    def listed(subject: str, relation: str, target: str) -> tuple[str, str, str]:
        backward = relation in symmetric and tuis.get(subject, subject) > tuis.get(target, target)
        return (target, relation, subject) if backward else (subject, relation, target)

    return {listed(*row) for row in holds} - {listed(*row) for row in blocked}
