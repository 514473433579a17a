import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click

from annor_web.cli import options, output, steps
from annor_web.startup import set_up

if TYPE_CHECKING:
    from django.db.models import QuerySet


def _known_format(context: click.Context, option: click.Parameter, name: str) -> str:
    from annotation.formats.registry import WRITERS

    return click.Choice(list(WRITERS), case_sensitive=False).convert(name, option, context)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    metavar="F",
    required=True,
    callback=_known_format,
    help="csv, xmp, coco, labelme, cvat, yolo, voc or visterms.",
)
@click.option("--dataset", metavar="NAME", help="A shared dataset.  [default: all of them]")
@click.option("--campaign", metavar="NAME", help="A campaign's photos and results, by its name or id.")
@click.option("--search", metavar="QUERY", help="The photos that this search finds.")
@click.option("--suggestions", is_flag=True, help="Add Annor's confident tags, marked as suggestions.")
@options.as_json
def export(
    folder: Path,
    format: str,
    dataset: str | None,
    campaign: str | None,
    search: str | None,
    suggestions: bool,
    as_json: bool,
) -> None:
    """Write photos and people's labels into a new or empty folder."""
    if sum(each is not None for each in (dataset, campaign, search)) > 1:
        raise click.UsageError("Give only one of --dataset, --campaign and --search.")
    set_up()
    from annor_web.exchange.exporting import writing
    from annor_web.exchange.exporting.selection import Selection
    from annor_web.labelling.models import Campaign
    from annor_web.library.access import own_and_shared
    from annor_web.tagging.parts import EMBEDDINGS, incompleteness

    shared = own_and_shared(None)
    selection = Selection(
        _id_of(shared, dataset, "shared dataset"),
        _id_of(Campaign.objects.filter(dataset__in=shared), campaign, "campaign on a shared dataset"),
        None if search is None else urlencode({"q": search}),
    )
    if suggestions or search:
        output.prepare_model()
        output.note(incompleteness(EMBEDDINGS, shared))
    with steps.shown() as progress:
        written = writing.export(selection, None, format, folder, suggestions, progress)
    output.note("\n".join(written.losses))
    output.note_skipped(written.skipped)
    counts = [output.count(written.keywords, "keyword"), output.count(written.regions, "region")]
    counts += [output.count(written.suggestions, "suggestion")] * suggestions
    text = f"Exported {output.count(written.photos, 'photo')} to {folder}: {', '.join(counts)}."
    output.emit(as_json, asdict(written), text)
    sys.exit(bool(written.skipped))


def _id_of(rows: "QuerySet[Any]", name: str | None, noun: str) -> int | None:
    if name is None:
        return None
    names = dict(rows.order_by("pk").values_list("pk", "name"))
    found = [pk for pk, each in names.items() if each.casefold() == name.strip().casefold()]
    found = found or [pk for pk in names if str(pk) == name]
    if len(found) > 1:
        raise click.ClickException(f"Several are named “{name}”. Give an id instead: {', '.join(map(str, found))}.")
    if not found:
        raise click.ClickException(
            f"There is no {noun} named “{name}”. There are: {', '.join(names.values()) or 'none'}."
        )
    return int(found[0])
