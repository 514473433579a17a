"""Stems pool evidence for "fishing" and "fish". They are not tags: "universe" and "university" share one."""

from functools import lru_cache

from nltk.stem import PorterStemmer

_STEMMER = PorterStemmer()


@lru_cache(maxsize=2**16)
def stem(tag: str) -> str:
    return " ".join(_STEMMER.stem(word) for word in tag.split())
