from typing import TYPE_CHECKING

import click

from annor_web.cli import options, output
from annor_web.cli.jobs import result_of
from annor_web.startup import set_up

if TYPE_CHECKING:
    from annor_web.accounts.models import User
    from annor_web.library.models import Dataset


@click.group()
def datasets() -> None:
    """List, make, change, move and delete the shared datasets."""


@datasets.command("list")
@options.as_json
def list_datasets(as_json: bool) -> None:
    """Each, with its number of photos."""
    set_up()
    from annor_web.library.access import own_and_shared
    from annor_web.library.counts import with_counts

    for each in with_counts(own_and_shared(None)).order_by("name"):
        count, complete = vars(each)["photo_count"], bool(each.exhaustive)
        found = {"id": each.pk, "name": each.name, "photos": count, "teaches": each.teaches, "complete": complete}
        notes = ["complete"] * complete + ["does not teach"] * (not each.teaches)
        output.emit(as_json, found | {"note": each.note}, "\t".join([f"{count:,}", each.name, *notes]))


@datasets.command()
@click.argument("name")
def add(name: str) -> None:
    """Make an empty one."""
    set_up()
    from annor_web.library.datasets import create

    create(_an_admin(), name, shared=True)


@datasets.command()
@click.argument("dataset", metavar="NAME")
@click.option("--name", metavar="NEW", help="Rename it.")
@click.option("--teaches/--no-teaches", default=None, help="Whether suggestions learn from its tags.")
@click.option("--note")
def change(dataset: str, name: str | None, teaches: bool | None, note: str | None) -> None:
    """Rename one, or say whether it teaches."""
    set_up()
    from annor_web.library import datasets

    datasets.change(_an_admin(), _named(dataset), name=name, teaches=teaches, note=note)


@datasets.command()
@click.argument("name")
@click.argument("to")
@options.as_json
def move(name: str, to: str, as_json: bool) -> None:
    """Move all of NAME's photos into TO, with their tags and regions."""
    set_up()
    from annor_web.library.moving import move_all

    found = result_of(move_all(_an_admin(), _named(name), _named(to)), "Moving")
    notes = [f"Moved {output.count(found['moved'], 'photo')}."]
    if found["merged"]:
        notes.append(f"Merged {output.count(found['merged'], 'photo')} with the same file there.")
    if found["incomplete"]:
        notes.append(f"On {output.count(found['incomplete'], 'photo')}, a missing tag no longer means “no”.")
    output.emit(as_json, found, " ".join(notes))


@datasets.command()
@click.argument("name")
def delete(name: str) -> None:
    """Put one in the bin, with its photos."""
    set_up()
    from annor_web.library.removal import bin_dataset

    bin_dataset(dataset := _named(name))
    output.note(f"“{dataset.name}” is in the bin. `annor bin restore --dataset {dataset.pk}` brings it back.")


def _named(name: str) -> "Dataset":
    from annor_web.library.datasets import find_shared

    if found := find_shared(name):
        return found
    raise click.ClickException(f"There is no shared dataset named “{name}”.")


def _an_admin() -> "User":
    """Whoever can run commands has an admin's rights, with or without an account."""
    from annor_web.accounts.models import Role, User

    return User(role=Role.ADMIN)
