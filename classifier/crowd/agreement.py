"""How far a crowd agrees with itself, and which way of counting its votes agrees best with experts."""

from collections.abc import Iterator

import numpy as np

from kbgraph.classifier.crowd.votes import Votes, dawid_skene, fleiss_kappa
from kbgraph.classifier.evaluation import measures
from kbgraph.classifier.evaluation.report import Cell, Plot, Section, Series, Table
from kbgraph.common.errors import InputError

_DAWID_SKENE = "Dawid-Skene"


def _group(name: str, votes: Votes) -> list[Cell]:
    kappa = fleiss_kappa(np.column_stack([votes.yes(), votes.voters() - votes.yes()]))
    sizes = len(np.unique(votes.worker)), len(votes.sentences), len(votes.spans)
    return [name, *sizes, None if kappa is None else round(kappa, 3)]


def _sweep(crowd: Votes, experts: Votes) -> Iterator[Section]:
    verdicts = dict(zip(experts.identities(), experts.by_majority().tolist(), strict=True))
    theirs = [verdicts.get(word) for word in crowd.identities()]
    shared = np.array([verdict is not None for verdict in theirs])
    if not shared.any():
        raise InputError("The experts answered none of the crowd's sentences.")
    gold, yes = np.array([verdict for verdict in theirs if verdict is not None]), crowd.yes()
    if len(np.unique(gold)) < 2:
        raise InputError("The experts' labels have one class only, on the sentences that the crowd answered.")
    by_count = {f"{least} or more votes": yes >= least for least in range(1, crowd.voters().max() + 1)}
    # Where sentences have unequally many workers, a share is the fairer threshold.
    tenths = range(1, 10) if np.ptp(crowd.voters()) else ()
    thresholds = by_count | {f"{tenth}0% of the votes": crowd.by_share(tenth / 10) for tenth in tenths}
    rules = thresholds | {_DAWID_SKENE: dawid_skene(crowd) >= 0.5}
    counts = {name: measures.binary_counts(crowd.sentence[shared], rules[name][shared], gold) for name in rules}
    scores = {name: measures.score_counts(counts[name]) for name in rules}
    rows = [(name, *score.cells()) for name, score in scores.items()]
    title = f"Against the experts' majority, over {len(gold):,} words"
    yield Table("sweep", title, ("Rule", *measures.SCORE_COLUMNS), rows, measures.INTERVAL_NOTE)

    best = max(thresholds, key=lambda name: scores[name].f1)
    verdict = best, scores[best].f1, scores[_DAWID_SKENE].f1, *measures.paired_test(counts[_DAWID_SKENE], counts[best])
    columns = "Best threshold", "Its F1", "Dawid-Skene F1", "Lead", "p"
    note = "The threshold was picked on the experts' labels, which Dawid-Skene never sees."
    yield Table("dawid_skene", "Does Dawid-Skene beat the best threshold?", columns, [verdict], note)
    least = list(range(1, len(by_count) + 1))
    lines = [
        Series(measure, "line", least, [getattr(scores[name], measure.lower()) for name in by_count])
        for measure in measures.SCORE_COLUMNS[:3]
    ]
    lines.append(Series("Dawid-Skene F1", "guide", least, [scores[_DAWID_SKENE].f1] * len(least)))
    yield Plot("The threshold sweep", "Least number of votes", "%", lines)


def agreement_sections(crowd: Votes, experts: Votes | None) -> list[Section]:
    """The paper's statistics, which leave out stop words."""
    crowd, experts = crowd.without_stop_words(), experts and experts.without_stop_words()
    groups = [_group("crowd", crowd), *([_group("experts", experts)] if experts else [])]
    columns = "Group", "Workers", "Sentences", "Words", "Fleiss' kappa"
    agreement = Table("agreement", "Agreement", columns, groups, "Stop words are left out.")
    return [agreement, *(_sweep(crowd, experts) if experts else ())]
