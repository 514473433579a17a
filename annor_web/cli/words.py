from dataclasses import asdict

import click

from annor_web.cli import options, output, tree
from annor_web.cli.jobs import result_of
from annor_web.startup import set_up


@click.group()
def words() -> None:
    """List, rename, merge, hide and arrange the shared datasets' words."""


for command in tree.COMMANDS:
    words.add_command(command)


@words.command("list")
@click.argument("part", default="")
@options.as_json
def list_words(part: str, as_json: bool) -> None:
    """The words, or those that contain PART, the most used first."""
    set_up()
    from annor_web.admin.words import words_of

    for each in words_of(None, part):
        notes = [f"also {', '.join(each.aliases)}"] * bool(each.aliases) + ["hidden"] * each.hidden
        output.emit(as_json, asdict(each), "\t".join([f"{each.photos:,}", each.word, *notes]))


@words.command()
@click.argument("word")
@click.argument("to")
@click.option("--merge", is_flag=True, help="Go ahead if TO is in use too.")
def rename(word: str, to: str, merge: bool) -> None:
    """Rename WORD, which becomes an alias of TO."""
    set_up()
    from annor_web.failures import UnconfirmedError
    from annor_web.library import respelling

    try:
        found = result_of(respelling.rename(None, word, to, confirm=merge), "Renaming")
    except UnconfirmedError as error:
        raise click.ClickException(f"{error} To do so, add --merge.") from error
    output.note(f"Renamed on {output.count(found['photos'], 'photo')}.")


@words.command()
@click.argument("word")
@click.option("--undo", is_flag=True, help="Suggest it again.")
def hide(word: str, undo: bool) -> None:
    """Never suggest or complete WORD."""
    set_up()
    from annor_web.library import respelling

    respelling.set_hidden(word, not undo)
