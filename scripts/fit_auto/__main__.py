"""Fit the arrays that ship with the `auto` method: the mean photo, the prior's weights and the judges.

python scripts/fit_auto DATA SCRATCH.sqlite3 [photos] [prior] [description] [judge] [word_judge]

DATA holds corel5k/, msrc/ and coco128/, laid out as docs/benchmarks.md says. SCRATCH keeps the embeddings.
`judgements.csv` is model-labelled: the ten likeliest starter words of 120 photos, each marked right or wrong.
So is `descriptions.csv`: texts, each with the Corel5K keywords that make it true, or none if no photo shows it.
"""

import csv
import sys
from collections.abc import Callable
from pathlib import Path

import corpora
import numpy as np
from episodes import Simulator
from questions import photo_rows, word_rows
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


def fit_description(tagger: AutoTagger, corel: corpora.Corpus) -> np.ndarray:
    with (Path(__file__).parent / "descriptions.csv").open() as file:
        rows = list(csv.DictReader(file))
    vectors = np.array([corel.vectors[photo] for photo in corel.keywords])
    cosines, truth = [], []
    for row in rows:
        cosines += (vectors @ tagger.embeddings.of_text(row["description"])).tolist()
        truth += [set(row["keywords"].split(";")) <= words for words in corel.keywords.values()]
    ones = np.ones(len(truth))
    return logistic(np.column_stack([cosines, ones]), np.array(truth), ones)


def fit_judge(tagger: AutoTagger, rng, simulated: list, kinds: list[str], rows: Callable, queries: int) -> dict:
    table = []
    for corpus, rounds in simulated:
        terms, truth = prior_table(tagger, corpus)
        ones = np.ones(len(truth))
        (reticence,) = logistic(ones[:, None], truth, ones, terms @ fitted("prior")["weights"])
        simulator = Simulator(corpus, tagger, rng, queries)
        for kind in kinds * rounds:
            table += rows(simulator, getattr(simulator, kind)(), min(reticence, 0))
        print(f"{len(corpus.keywords)} photos, reticence {reticence:.2f}, {len(table)} questions so far")
    return train_judge(*map(np.concatenate, zip(*table, strict=True)), rng)


def main(data: str, scratch: str, *wanted: str) -> None:
    wanted = wanted or ("photos", "prior", "description", "judge", "word_judge")
    tagger = AutoTagger(open_store(f"sqlite://{scratch}"))
    corel, msrc, coco = corpora.load(Path(data), tagger.embeddings)
    rng = np.random.default_rng(0)
    corel = corel.only(rng.permutation(list(corel.keywords))[VALIDATION:].tolist())
    simulated, kinds = [(corel, 90), (msrc, 40), (coco, 25)], ["complete", "partial", "corrections"]
    if "photos" in wanted:
        save("photos", np.float16, **fit_photos(tagger, corel, msrc, coco))
    if "prior" in wanted:
        save("prior", weights=fit_prior(tagger, coco))
    if "description" in wanted:
        save("description", weights=fit_description(tagger, corel))
    if "judge" in wanted:
        save("judge", **fit_judge(tagger, rng, simulated, kinds + ["code_names"] * 4, photo_rows, 50))
    if "word_judge" in wanted:
        kinds += ["code_names"] + ["teaching"] * 4
        save("word_judge", **fit_judge(tagger, np.random.default_rng(1), simulated, kinds, word_rows, 300))


if __name__ == "__main__":
    main(*sys.argv[1:])
