"""Numbers and regions as the attributes of SVG elements, which the templates draw."""

from collections.abc import Callable
from typing import Any

import shapely

from annotation.regions.geometry import from_geojson

WIDTH, HEIGHT = 300, 90
# How many colours the stylesheet has.
COLOURS = 10


def charts(numbers: dict[str, Any]) -> dict[str, dict[str, Any]]:
    when = "{:%H:%M}" if numbers["pace_minutes"] <= 60 else "{:%d %b}"
    return {
        "pace": _bars(numbers["pace"], when.format, 6),
        "agreement": _bars(numbers["agreement_histogram"], "{:.0%}".format, 2),
        "seconds": _bars(numbers["seconds_histogram"], "{} s".format, 2),
    }


def overlay(details: dict[str, Any]) -> dict[str, Any]:
    """`review.details`, with a path for each region and a colour for each worker."""
    drawings = [details["outcome"], *details["work"]]
    for number, drawing in enumerate(drawings):
        drawing["colour"] = (number - 1) % COLOURS
        drawing["paths"] = [{"tag": each["tag"], "d": _path(each["geometry"])} for each in drawing["regions"]]
    return details | {"words": sorted({region["tag"] for drawing in drawings for region in drawing["regions"]})}


def _bars(bins: list[dict[str, Any]], name: Callable[[Any], str], label_every: int) -> dict[str, Any]:
    most, step = max(each["count"] for each in bins), WIDTH / len(bins)
    bars = [
        {
            "x": round(number * step, 1),
            "y": round(HEIGHT - (height := HEIGHT * each["count"] / max(most, 1)), 1),
            "height": round(height, 1),
            "count": each["count"],
            "start": name(each["start"]),
            "labelled": not number % label_every,
        }
        for number, each in enumerate(bins)
    ]
    return {"bars": bars, "width": round(step - 2, 1), "most": most}


def _path(geometry: dict[str, Any]) -> str:
    rings = shapely.get_rings(shapely.get_parts(from_geojson(geometry)))
    return "".join(f"M{' '.join(f'{x:.1f},{y:.1f}' for x, y in ring.coords)}Z" for ring in rings)
