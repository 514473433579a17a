import sys

from tests.photos import write_folder
from tests.scenes import LEFT, RIGHT, overlap, write_coco
from tests.support import Home

TRAIN = {"gravel": [("zork", LEFT)], "brick": [("blip", RIGHT)], "moon": [("zork", LEFT), ("blip", RIGHT)]}
TEST = {"grass": [("zork", RIGHT), ("blip", LEFT)]}


def test_tag_outlines_the_imported_words_and_evaluate_agrees(home, dino, tmp_path):
    train, test = write_coco(tmp_path / "train", TRAIN), write_coco(tmp_path / "test", TEST)
    home.json("import", train)
    (tagged,) = home.json("tag", test, "--regions", "--top", 4)
    outlines = {each["tag"]: each["geometry"] for each in tagged["tags"] if "geometry" in each}
    assert (len(tagged["tags"]), outlines.keys()) == (4, {"zork", "blip"})
    ious = {word: overlap(outlines[word], bounds) for word, bounds in TEST["grass"]}
    assert min(ious.values()) > 0.75

    (metrics,) = home.json("evaluate", "regions", "--train", train, "--test", test, "--top", 4)
    assert (metrics["labelled"], metrics["regions"]) == (3, 4)
    assert abs(metrics["mean_iou_all_pixels"] - sum(ious.values()) / 2) < 0.01
    (plain,) = home.json(
        "evaluate", "tags", "--train", train, "--test", test, "--ignore-regions", "--method", "annor-g"
    )
    assert plain["labelled"] == 3


def test_plain_tagging_touches_no_other_network(home, tmp_path):
    folder = write_folder(tmp_path / "set", {"cat": "pet"})
    home.json("import", folder)
    result = Home(home.folder, (sys.executable, "-c", WATCHED)).run("tag", folder)
    assert "pet" in result.stdout
    assert ("siglip2-image" in result.stderr, "dinov2" in result.stderr, "sam2" in result.stderr) == (
        True,
        False,
        False,
    )


WATCHED = """
import sys
from annor_web.cli import main
from indexing.networks import sessions
opened = sessions.open_session
sessions.open_session = lambda graph, *rest, **named: print(graph, file=sys.stderr) or opened(graph, *rest, **named)
main()
"""
