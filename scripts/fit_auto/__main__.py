"""Fit the arrays that ship with the `auto` method: the mean photo, the prior's weights and the judge.

python scripts/fit_auto DATA SCRATCH.sqlite3

DATA holds corel5k/, msrc/ and coco128/, laid out as docs/benchmarks.md says. SCRATCH keeps the embeddings.
`judgements.csv` is model-labelled: the ten likeliest starter words of 120 photos, each marked right or wrong.
"""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path

import corpora
import numpy as np
from episodes import CODE_NAMES, Episode, Simulator
from training import logistic, train_judge

from annotation.methods.auto.fitted import FOLDER, fitted
from annotation.methods.auto.prior import Meanings
from annotation.methods.auto.tagger import AutoTagger
from indexing.stores import open_store

# Of Corel5K's training photos, this many are left out, so that settings can be compared on them.
VALIDATION = 1000


def save(name: str, dtype: type = np.float32, **arrays: np.ndarray) -> None:
    np.savez(FOLDER / f"{name}.npz", **{key: array.astype(dtype) for key, array in arrays.items()})
    fitted.cache_clear()


def fit_photos(tagger: AutoTagger, *corpora: corpora.Corpus) -> dict[str, np.ndarray]:
    """The mean photo, and a metric: stretched a little along what words describe, then partly whitened."""
    samples = [np.array([corpus.vectors[photo] for photo in corpus.keywords][:1000]) for corpus in corpora]
    mean = np.average([sample.mean(0) for sample in samples], axis=0, weights=[2, 1, 1])
    variances, axes = np.linalg.eigh(np.cov(Meanings(tagger.embeddings.of_words).directions.T))
    stretch = axes * (variances.clip(1e-9) / variances.mean()) ** 0.1
    variances, axes = np.linalg.eigh(np.cov((np.vstack(samples) @ stretch).T))
    basis = stretch @ axes * np.sqrt(variances[-15] / (variances + variances[-15]))
    return {"mean": mean, "metric": basis @ basis.T}


def prior_table(tagger: AutoTagger, corpus: corpora.Corpus) -> tuple[np.ndarray, np.ndarray]:
    words = corpus.words
    terms = tagger.prior(words).terms(np.array([corpus.vectors[photo] for photo in corpus.keywords]))
    return terms.reshape(-1, 3), np.ravel([[word in truth for word in words] for truth in corpus.keywords.values()])


def fit_prior(tagger: AutoTagger, coco: corpora.Corpus) -> np.ndarray:
    """The judgements cover likely words, and COCO's labels the unlikely ones."""
    terms, truth = prior_table(tagger, coco)
    tables = [(terms, truth, np.full(len(truth), 0.3))]
    with (Path(__file__).parent / "judgements.csv").open() as file:
        for row in csv.DictReader(file):
            right, wrong = row["right"].split(";"), row["wrong"].split(";")
            (vector,) = tagger.embeddings.of_photos([corpora.photo_id(row["photo"])]).values()
            terms = tagger.prior((*right, *wrong)).terms(vector[None])[0]
            tables.append((terms, np.arange(len(terms)) < len(right), np.ones(len(terms))))
    return logistic(*map(np.concatenate, zip(*tables, strict=True)))


def rows(simulator: Simulator, episode: Episode, reticence: float) -> Iterator[tuple[np.ndarray, ...]]:
    """Keywords name only some of what a photo shows, by `reticence` in log-odds.

    Only a complete dataset tells that. Elsewhere it is set aside, and a score is the chance of being shown.
    """
    rng, first = simulator.rng, episode.labels[0]
    words = tuple(sorted(first.answered))
    offsets = reticence * np.array([word not in CODE_NAMES and word not in first.exhaustive for word in words])
    copies = rng.permutation(list(first.answers))[: 1 + len(episode.queries) // 12].tolist()
    for photo in episode.queries + copies:
        vector = simulator.near_copy(photo) if photo in copies else simulator.corpus.vectors[photo]
        if reading := simulator.tagger.read(vector, episode.labels, words):
            truth = np.array([episode.senses.get(w, w) in simulator.corpus.keywords[photo] for w in words])
            base = reading.cues[:, 0] + offsets
            # Most words are plainly absent: a sample of those stands for all.
            chance = np.where(truth | (base > -3) | (reading.cues[:, 7] > 0.5), 1, min(1, 15 / len(words)))
            kept = rng.random(len(words)) < chance
            yield reading.cues[kept], reading.signs[kept], base[kept], truth[kept], 1 / chance[kept]


def main(data: str, scratch: str) -> None:
    rng = np.random.default_rng(0)
    tagger = AutoTagger(open_store(f"sqlite://{scratch}"))
    corel, msrc, coco = corpora.load(Path(data), tagger.embeddings)
    corel = corel.only(rng.permutation(list(corel.keywords))[VALIDATION:].tolist())
    save("photos", np.float16, **fit_photos(tagger, corel, msrc, coco))
    save("prior", weights=fit_prior(tagger, coco))

    table = []
    for corpus, rounds in ((corel, 90), (msrc, 40), (coco, 25)):
        terms, truth = prior_table(tagger, corpus)
        ones = np.ones(len(truth))
        (reticence,) = logistic(ones[:, None], truth, ones, terms @ fitted("prior")["weights"])
        simulator = Simulator(corpus, tagger, rng, queries=50)
        kinds = [simulator.complete, simulator.partial, simulator.corrections, *[simulator.code_names] * 4]
        for kind in kinds * rounds:
            table += rows(simulator, kind(), min(reticence, 0))
        print(f"{len(corpus.keywords)} photos, reticence {reticence:.2f}, {len(table)} questions so far")
    save("judge", **train_judge(*map(np.concatenate, zip(*table, strict=True)), rng))


if __name__ == "__main__":
    main(*sys.argv[1:])
