import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annor_web.cli import options, output
from annor_web.cli.regions import extent, prepare_regions
from annor_web.startup import set_up
from annotation.formats.records import Skipped

if TYPE_CHECKING:
    from annotation.methods.base import Suggestion


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.method
@click.option("--top", metavar="N", type=click.IntRange(1), help="Give the N best tags, however unsure.")
@options.vocabulary
@click.option("--regions", is_flag=True, help="Give the outline of each tag that has a place.")
@click.option("--write-xmp", is_flag=True, help="Add the tags to each photo's XMP sidecar, as machine tags.")
@click.option("--lightroom", is_flag=True, help="Name new sidecars a.xmp, as Lightroom does, and not a.jpg.xmp.")
@options.as_json
def tag(
    paths: list[Path],
    method: str,
    top: int | None,
    vocabulary: list[str] | None,
    regions: bool,
    write_xmp: bool,
    lightroom: bool,
    as_json: bool,
) -> None:
    """Tag photos, or folders of them, from the shared datasets' labels. No photo is stored."""
    files, skipped = options.photo_files(paths)
    output.note_skipped(skipped)
    _load_network_soon(method)
    set_up()
    from annor_web.tagging.files import tag_files

    prepare_method(method)
    prepare_regions(method, regions)
    results = tag_files(files, method, top, vocabulary, regions)
    if write_xmp:
        from annor_web.exchange.sidecars import with_sidecar

        results = map(partial(with_sidecar, short_name=lightroom), files, results)
    with output.progress("Tagging", len(files), disable=sys.stdout.isatty()) as bar:
        for result in results:
            bar.update()
            if isinstance(result, Skipped):
                skipped.append(result)
                output.note_skipped([result])
                continue
            tags = list(map(_plain, result.tags))
            text = ", ".join(_worded(each, regions) for each in result.tags) or (
                "no evidence" if top else "no confident tags"
            )
            output.emit(as_json, vars(result) | {"tags": tags}, f"{result.file}: {text}")
    sys.exit(bool(skipped))


def prepare_method(method: str) -> None:
    """Have ready what it needs to learn from the shared datasets, and say what it must do without."""
    from annor_web.library.access import teaching_datasets
    from annor_web.library.labels import in_force
    from annor_web.tagging.extras import examples, extra_of
    from annor_web.tagging.parts import EMBEDDINGS, incompleteness, part_of
    from annotation.methods import DEFAULT_METHOD

    labels = in_force().filter(photo__dataset__in=teaching_datasets(None), photo__binned=None)
    if method != DEFAULT_METHOD and not labels.exists() and not examples(method, None):
        output.note(f"{method} learns from labelled photos alone, and no shared dataset has any. See `annor import`.")
    if part := part_of(method):
        if part is EMBEDDINGS:
            output.prepare_model()
        output.note(incompleteness(part, teaching_datasets(None), labelled=True))
    if extra := extra_of(method):
        with output.progress(f"Measuring photos for {method}", None) as bar:
            failure = extra.provide(examples(method, None), output.follow(bar))
        output.note(failure and f"Some photos teach {method} nothing. {failure}")


def _load_network_soon(method: str) -> None:
    from annotation.methods import EMBEDDINGS, METHODS
    from indexing.networks.siglip import shared_siglip

    if METHODS[method].reads == EMBEDDINGS:
        shared_siglip().image_tower.load_soon()


def _worded(suggestion: "Suggestion", regions: bool) -> str:
    return f"{suggestion.tag} {suggestion.score:.0%}{extent(suggestion.geometry) if regions else ''}"


def _plain(suggestion: "Suggestion") -> dict[str, Any]:
    source = {"geometry": suggestion.geometry} if suggestion.geometry else {}
    return {"tag": suggestion.tag, "score": suggestion.score, **source}
