"""The commands under `annor words` for senses and the tree."""

from dataclasses import asdict
from pathlib import Path

import click

from annor_web.cli import options, output
from annor_web.startup import set_up

RESET = click.option("--reset", is_flag=True, help="Leave it to Annor again.")


@click.command("tree")
@click.argument("part", default="")
@options.as_json
def show_tree(part: str, as_json: bool) -> None:
    """The words as a tree, or the branches of those that contain PART."""
    set_up()
    from annor_web.admin import tree

    for each in tree.tree_of(None, part):
        output.emit(as_json, asdict(each), "  " * each.depth + each.word + f" ({each.photos:,})" * bool(each.photos))


@click.command()
@click.argument("word")
@click.argument("name", metavar="[SENSE]", required=False)
@RESET
@options.as_json
def sense(word: str, name: str | None, reset: bool, as_json: bool) -> None:
    """List WORD's senses, or give it one such as tiger.n.02, or "" for none."""
    set_up()
    from annor_web.admin import tree

    if reset or name is not None:
        tree.choose_sense(None, word, None if reset else name)
    place = tree.place_of(None, word)
    lines = [
        f"{'*' if each.sense == place.sense else ' '} {each.sense}\t{', '.join(each.words)}\t{' < '.join(each.kind_of)}"
        for each in place.senses
    ]
    output.emit(as_json, asdict(place), "\n".join(lines) or f"WordNet lacks “{place.word}”.")


@click.command()
@click.argument("word")
@click.argument("parent", required=False)
@RESET
def move(word: str, parent: str | None, reset: bool) -> None:
    """Put WORD under PARENT, or at the top if that is ""."""
    set_up()
    from annor_web.admin import tree

    if reset == (parent is not None):
        raise click.UsageError("Give either a parent or --reset.")
    tree.move(None, {word: parent})


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.as_json
def import_tree(file: Path, as_json: bool) -> None:
    """Read a hierarchy: parent and child columns, a column a level, or paths."""
    set_up()
    from annor_web.admin import tree
    from annotation.formats.hierarchy import read_hierarchy
    from indexing.photos.files import printable

    parents = read_hierarchy(file, printable(file))
    found = {"words": len(parents), "moved": tree.move(None, parents)}
    output.emit(as_json, found, f"Placed {output.count(len(parents), 'word')}, of which {found['moved']:,} moved.")


COMMANDS = (show_tree, sense, move, import_tree)
