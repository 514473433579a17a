"""What commands need where regions teach, or outlines are asked for."""

from typing import Any

from annor_web.cli import output


def prepare_regions(method: str | None = None, outlines: bool = False) -> None:
    """Have the network and the patches ready, if `method` looks at them or `outlines` are wanted."""
    from annor_web.library.access import teaching_datasets
    from annor_web.library.labels import in_force
    from annor_web.tagging import sightings
    from annor_web.tagging.extras import PATCHES
    from annotation.methods import DEFAULT_METHOD
    from indexing.networks.dino import shared_dino
    from indexing.networks.weights import WeightsError

    if outlines:
        if not in_force().filter(photo__dataset__in=teaching_datasets(None)).exists():
            output.note("Outlines are learned from labelled photos, and no shared dataset has any. See `annor import`.")
            return
        output.prepare_model(shared_dino())
    if method in (None, DEFAULT_METHOD) and (teachers := sightings.all_teachers()):
        try:
            output.prepare_model(shared_dino())
        except WeightsError as error:
            output.note(f"{error} Until then `auto` learns from keywords alone.")
            return
        with output.progress("Reading regions", None) as bar:
            PATCHES.provide(teachers, output.follow(bar))


def extent(geometry: dict[str, Any] | None) -> str:
    """An outline as a person can read it: the corners of its box."""
    from annotation.regions.geometry import from_geojson

    return " at ({:.0f}, {:.0f})–({:.0f}, {:.0f})".format(*from_geojson(geometry).bounds) if geometry else ""
