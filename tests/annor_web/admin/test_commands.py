import json

import pytest
from click.testing import CliRunner

from annor_web.cli import annor, bin, datasets
from annor_web.library.models import Photo


@pytest.fixture
def run(monkeypatch):
    """In this process, which is set up already."""
    for module in (bin, datasets):
        monkeypatch.setattr(module, "set_up", lambda: None)

    def invoke(*arguments, code=0, **options):
        result = CliRunner().invoke(annor, list(map(str, arguments)), catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return [json.loads(line) for line in result.stdout.splitlines()] if "--json" in arguments else result.output

    return invoke


def test_shared_datasets_are_made_changed_moved_deleted_and_restored(run, herd, member):
    herd(3)
    member.call("post", "/datasets", name="mine")
    run("datasets", "add", "flock")
    run("datasets", "change", "Flock", "--name", "drove", "--no-teaches")
    assert run("datasets", "move", "herd", "drove", "--json") == [{"moved": 3, "merged": 0, "incomplete": 0}]
    listed = run("datasets", "list", "--json")
    assert [(each["name"], each["photos"], each["teaches"]) for each in listed] == [
        ("drove", 3, False),
        ("herd", 0, True),
    ]
    assert "no shared dataset" in run("datasets", "delete", "mine", code=1)
    assert f"--dataset {listed[0]['id']}" in run("datasets", "delete", "drove")
    assert "drove" not in member.datasets()
    assert "1 whole dataset" in run("bin", "restore", "--dataset", listed[0]["id"])
    assert "drove" in member.datasets()


def test_the_bin_takes_shared_photos_only_and_erases_when_told_twice(run, herd, member):
    first, *others = (photo.pk for photo in herd(25))
    private = member.upload("cat")
    assert "nothing was changed" in run("bin", "add", first, private, code=1)
    member.delete(f"/api/v1/photos/{private}")
    run("bin", "add", first, *others)
    assert [each["id"] for each in run("bin", "list", "--json")] == [first, *others]
    assert "No photo in the bin" in run("bin", "erase", private, "--yes", code=1)
    run("bin", "restore", first)
    run("bin", "erase", code=2)
    assert "Erase 24 photos?" in run("bin", "erase", "--all", input="n", code=1)
    assert Photo.with_bin.count() == 26
    run("bin", "erase", "--all", "--yes")
    assert set(Photo.with_bin.values_list("pk", flat=True)) == {first, private}
