"""How often `similar` puts first the rewriting that asks the same, among the rewritings of all questions.

    uv run benchmarks/similar.py pairs.csv

The file is the medical question pairs of McCreery et al. (2020), with the columns question, rewritten and same. The
weights of `similar` were chosen on every other question, and the rest are the test half. Set KBGRAPH_HOME to a spare
folder: this saves a collection there.
"""

import csv
import sys
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

import kbgraph

COLLECTION = "question-pairs"


def main() -> None:
    with Path(sys.argv[1]).open(encoding="utf-8-sig", newline="") as file:
        pairs = list(csv.DictReader(file))
    rewritings = [pair["rewritten"] for pair in pairs]
    same = {pair["question"]: pair["rewritten"] for pair in pairs if pair["same"] == "1"}
    with kbgraph.connect() as kb:
        kb.save(kb.link_many(rewritings), collection=COLLECTION)
        results = kb.similar_many(same, collection=COLLECTION, limit=1)
        firsts = {"similar": [result.similar[0].text for result in results]}
    tfidf = TfidfVectorizer().fit(rewritings)
    cosines = (tfidf.transform(same) @ tfidf.transform(rewritings).T).toarray()
    firsts["TF-IDF"] = [rewritings[best] for best in cosines.argmax(axis=1)]
    for method, texts in firsts.items():
        right = [text == wanted for text, wanted in zip(texts, same.values(), strict=True)]
        for half, outcomes in ("tuning", right[::2]), ("test", right[1::2]):
            print(f"{method}, {half} half: {sum(outcomes)} of {len(outcomes)}, {sum(outcomes) / len(outcomes):.1%}")


if __name__ == "__main__":
    main()
