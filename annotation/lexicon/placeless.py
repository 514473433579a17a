"""Words that describe a photo as a whole. Model-labelled."""

from functools import cache

from annotation.lexicon.starter import starter_phrases

_WORDS = """
outdoors, outdoor, outside, indoor, inside, interior, nature, landscape, scenery, scenic, countryside, city, urban,
rural, underwater, day, daytime, night, dusk, dawn, morning, evening, spring, summer, autumn, fall, winter, rain,
fog, storm, black and white, monochrome, sepia, aerial view, long exposure, close-up, closeup, macro, portrait,
panorama, holiday, vacation, travel
"""


@cache
def placeless_words() -> frozenset[str]:
    """Those above, and the starter vocabulary's activities, events and rooms."""
    starter = (each for each in starter_phrases() if each.facet == "activities" or "indoors" in each.words)
    return frozenset(word.strip() for word in _WORDS.split(",")).union(each.words[0] for each in starter if each.words)
