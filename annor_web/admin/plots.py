"""A measure of quality as the attributes of SVG elements, which the template draws."""

import math
from collections.abc import Callable
from typing import Any

WIDTH, HEIGHT = 300, 220
NAMED = 10

Word = dict[str, Any]


def quality_plots(words: list[Word]) -> list[dict[str, Any]]:
    """Precision against recall, for the words that have one; and recall against the number of examples."""
    decades = max(1, math.ceil(math.log10(max((word["examples"] for word in words), default=1))))
    shares = [(each / 4, f"{each / 4:.0%}") for each in range(5)]
    counts = [(each / decades, f"{10**each:,}") for each in range(decades + 1)]
    plots = [
        {"x": "Recall", "y": "Precision", "across": _across(shares)}
        | _dots([w for w in words if w["precision"] is not None], lambda w: (w["recall"], w["precision"])),
        {"x": "Photos with the word", "y": "Recall", "across": _across(counts)}
        | _dots(words, lambda w: (math.log10(w["examples"]) / decades, w["recall"])),
    ]
    up = [(round((1 - at) * HEIGHT), name) for at, name in shares]
    return [plot | {"up": up} for plot in plots if plot["dots"]]


def _across(ticks: list[tuple[float, str]]) -> list[tuple[int, str]]:
    return [(round(at * WIDTH), name) for at, name in ticks]


def _dots(words: list[Word], place: Callable[[Word], tuple[float, float]]) -> dict[str, Any]:
    """A dot grows with the photos that it was measured on. The largest are named, where there is room."""
    dots, named = [], list[tuple[float, float]]()
    for word in sorted(words, key=lambda word: -word["photos"]):
        across, up = place(word)
        x, y = round(across * WIDTH, 1), round((1 - up) * HEIGHT, 1)
        room = len(named) < NAMED and all(abs(x - u) > 55 or abs(y - v) > 12 for u, v in named)
        named += [(x, y)] * room
        radius = round(min(1.5 + math.sqrt(word["photos"]) / 3, 8), 1)
        dots.append({"x": x, "y": y, "radius": radius, "named": room, "left": across > 0.8, "word": word})
    return {"dots": dots}
