"""Make the table of nouns that `annotation.lexicon.wordnet` reads. Run it after a change to `word_key`, too.

apt-get install wordnet-base wordnet-sense-index
python scripts/wordnet_table.py /usr/share/wordnet
"""

import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import nltk
import numpy as np
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

from annotation.lexicon.wordnet import TABLE
from annotation.lexicon.words import word_key

LEXICOGRAPHER_FILES = 45


class Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "") -> None:
        """NLTK would look for its own download of WordNet, to map this one to."""


def broader(synset: Synset) -> list[Synset]:
    """In the order of the source, which has the main one first and which NLTK's sets lose."""
    with synset._wordnet_corpus_reader.open("data.noun") as file:
        file.seek(synset.offset())
        line = file.readline()
    return sorted(synset.hypernyms() + synset.instance_hypernyms(), key=lambda each: line.index(f"{each.offset():08}"))


def other_words(reader: Reader) -> set[str]:
    """Verbs, adjectives and adverbs with their inflections, but for those more often met as nouns."""
    uses = Counter[tuple[str, str]]()
    for line in reader.open("index.sense").read().splitlines():
        key, _, _, count = line.split()
        lemma, kind = key[: key.index("%") + 2].split("%")
        uses[lemma, "nvara"[int(kind) - 1]] += int(count) + 0.1

    def used(word: str, kind: str) -> float:
        return max((uses[lemma, kind] for lemma in reader._morphy(word, kind)), default=0)

    forms = {*reader._exception_map["v"], *reader._exception_map["a"]}
    for lemma, kind in list(uses):
        endings = {"v": ("s", "es", "ed", "ing"), "a": ("er", "est"), "r": ()}.get(kind)
        if endings is not None:
            forms |= {lemma, *(stem + ending for stem in (lemma, lemma.removesuffix("e")) for ending in endings)}
    # The counts come from prose. A caption's "bear" or "train" is far more often the noun.
    return {w for w in forms if w.isalpha() and max(used(w, kind) for kind in "var") > 8 * used(w, "n")}


def table(reader: Reader) -> dict[str, np.ndarray]:
    synsets = list(reader.all_synsets("n"))
    index = {synset: number for number, synset in enumerate(synsets)}
    rows = []
    for synset in synsets:
        for place, lemma in enumerate(synset.lemmas()):
            number = reader._lemma_pos_offset_map[lemma.name().lower()]["n"].index(synset.offset()) + 1
            spelling = lemma.name().replace("_", " ")
            rows.append((word_key(spelling), number, spelling, index[synset], place, lemma.count()))
    keys, numbers, spellings, meant, places, counts = zip(*sorted(rows), strict=True)

    parents = {synset: broader(synset) for synset in synsets}
    above = {synset: {synset, *synset.closure(parents.__getitem__)} for synset in synsets}
    sizes = Counter(each for synset in synsets for each in above[synset])
    taxon = reader.synset("taxonomic_group.n.01")  # No photo shows a genus.
    hypernyms = [(index[synset], index[each]) for synset in synsets for each in parents[synset]]
    holonyms = [
        (index[synset], index[whole])
        for synset in synsets
        for whole in sorted(synset.part_holonyms() + synset.member_holonyms())
        if taxon not in above[whole]
    ]

    def text(lines: object) -> np.ndarray:
        return np.frombuffer("\n".join(lines).encode(), np.uint8)

    return {
        "notice": text([TABLE.with_name("WORDNET-LICENSE").read_text()]),
        "keys": text(keys),
        "spellings": text("" if spelling == key else spelling for key, spelling in zip(keys, spellings, strict=True)),
        "numbers": np.array(numbers, np.uint8),
        "counts": np.array(counts, np.uint16),
        "synsets": np.array(meant, np.int32),
        "places": np.array(places, np.uint8),
        "topics": np.array([int(synset.lexname()) for synset in synsets], np.uint8),
        "sizes": np.array([sizes[synset] for synset in synsets], np.int32),
        "hypernyms": np.array(hypernyms, np.int32).T.copy(),
        "holonyms": np.array(holonyms, np.int32).T.copy(),
        "others": text(sorted(other_words(reader))),
    }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        # NLTK wants private copies on its own path, and a list of topics that Debian leaves out.
        folder = Path(shutil.copytree(sys.argv[1], Path(scratch, "wordnet")))
        (folder / "lexnames").write_text("".join(f"{each}\t{each}\t1\n" for each in range(LEXICOGRAPHER_FILES)))
        nltk.data.path.append(scratch)
        with (folder / "data.noun").open() as source:
            notice = [line.strip().partition(" ")[2].strip() for line in source if line.startswith("  ")]
        TABLE.with_name("WORDNET-LICENSE").write_text("\n".join(notice) + "\n")
        np.savez_compressed(TABLE, **table(Reader(str(folder), None)))
