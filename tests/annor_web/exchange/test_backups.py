import json
import re
import shutil
import threading
import zipfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import annor_web.library.migrations
from annor_web import checks
from annor_web.accounts.models import User
from annor_web.exchange.backup import records
from annor_web.exchange.backup.container import MANIFEST
from annor_web.exchange.backup.restoring import restore
from annor_web.exchange.backup.writing import back_up
from annor_web.jobs import runner
from annor_web.library import files
from annor_web.library.models import Dataset, Label, Photo, WordRule
from annor_web.tagging import knowledge, taggers
from annor_web.tagging.extras import PATCHES
from indexing.arrays import unit
from indexing.errors import AnnorError
from indexing.patch_index import merge
from tests.mutations import mutated, unzipped, zipped
from tests.photos import jpeg
from tests.shapes import region

LATER = """
from django.db import migrations, models

def shout(apps, editor):
    apps.get_model("library", "Label").objects.update(word=models.functions.Upper("word"))

class Migration(migrations.Migration):
    dependencies = [("library", "{last}")]
    operations = [
        migrations.AddField("label", "later", models.IntegerField(null=True)),
        migrations.RunPython(shout, migrations.RunPython.noop),
    ]
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "annor.backup"


@pytest.fixture
def move_house(settings, tmp_path):
    def empty():
        call_command("flush", interactive=False, verbosity=0)
        settings.MEDIA_ROOT = tmp_path / "new media"
        taggers.whole_store.cache_clear()
        taggers._opened.cache_clear()
        knowledge._seen.clear()

    return empty


@pytest.fixture
def cat(member):
    photo = member.upload("cat")
    member.answer(photo, "tabby")
    return photo


def rewritten(file, change):
    """`change` takes the members by name, and edits them."""
    change(members := unzipped(file.read_bytes()))
    file.write_bytes(zipped(members))


def manifest_with(**fields):
    return lambda members: members.update({MANIFEST: json.dumps(json.loads(members[MANIFEST]) | fields)})


def test_a_restored_site_has_every_row_and_gives_the_same_answers(
    bucket, member, shared, cat, launch, crowd, file, move_house
):
    shared({"cat": "pet", "coffee": "drink"}, shots=(2,))
    member.call("put", f"/photos/{cat}/regions", regions=[region("ear")])
    member.delete(f"/api/v1/photos/{cat}/tags/tabby")
    crowd[0].label(launch(crowd, photos=0, dataset="shared", words=["cow"]))
    runner.drain()

    def everything():
        left_out = ("session", "generation", "job", "encoding")
        rows = {
            model: list(model._base_manager.order_by("pk").values())
            for model in apps.get_models(include_auto_created=True)
            if model._meta.model_name not in left_out
        }
        paths = ("", "?method=annor-lg", "/copies", "/regions", "/original", "/thumbnail")
        searches = [member.get(f"/api/v1/search?{each}").json() for each in ("q=pet", "q=a cup", f"like={cat}")]
        assert all(each["results"] for each in searches)
        return rows, [member.get(f"/api/v1/photos/{cat}{path}").getvalue() for path in paths], searches

    before = everything()
    assert b"cat2.jpg" in before[1][2]
    assert back_up(file).photos == 3
    move_house()
    outcome = restore(file)
    assert everything() == before
    assert (outcome.photos, outcome.queued, outcome.without_original) == (3, 0, 0)
    assert member.upload("rocket") > max(row["id"] for row in before[0][Photo])
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.both_databases
def test_it_is_of_one_moment_and_keeps_no_writer_waiting(cat, file, move_house, monkeypatch):
    def write():
        WordRule.objects.create(word="late")
        connection.close()

    def dump_after_a_write(archive, dump=records.dump):
        (writer := threading.Thread(target=write)).start()
        writer.join(5)
        dump(archive)

    monkeypatch.setattr(records, "dump", dump_after_a_write)
    back_up(file)
    assert WordRule.objects.count() == 1
    move_house()
    restore(file)
    assert (WordRule.objects.count(), Label.objects.count()) == (0, 1)


def test_a_photo_erased_during_the_backup_is_left_out_and_a_lost_original_is_named(member, cat, file, move_house):
    erased, lost = (Photo.objects.get(pk=member.upload(subject)) for subject in ("coffee", "rocket"))
    files.delete_files(lost.key)

    def erase(step, done, total):
        if step == "Copying photos":
            Photo.objects.filter(pk=erased.pk).delete()
            files.delete_files(erased.key)

    assert [each.file for each in back_up(file, progress=erase).skipped] == ["rocket0.jpg"]
    move_house()
    assert restore(file).without_original == 1
    assert set(Photo.objects.values_list("pk", flat=True)) == taggers.tagger().indexed() == {cat, lost.pk}


def test_without_photos_it_finds_them_where_they_were_copied(member, cat, file, move_house, settings):
    back_up(file, with_photos=False)
    assert not [name for name in zipfile.ZipFile(file).namelist() if name.startswith("files/")]
    old = settings.MEDIA_ROOT
    move_house()
    shutil.copytree(old, settings.MEDIA_ROOT)
    assert restore(file).without_original == 0
    assert member.get(f"/api/v1/photos/{cat}/original").getvalue() == jpeg("cat")


def test_it_refuses_to_overwrite_data(member, cat, file):
    back_up(file)
    member.answer(cat, "newer")
    with pytest.raises(AnnorError, match="has data already"):
        restore(file)
    assert "newer" in member.tags(cat)


def test_a_later_release_restores_the_old_tables_and_then_migrates(
    cat, file, move_house, settings, tmp_path, monkeypatch
):
    back_up(file)
    move_house()
    package = shutil.copytree(Path(annor_web.library.migrations.__file__).parent, tmp_path / "later_migrations")
    last = max(package.glob("0*.py")).stem
    (package / "9000_later.py").write_text(LATER.format(last=last))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"library": "later_migrations"}
    call_command("migrate", verbosity=0)
    try:
        restore(file)
        assert list(Label.objects.values_list("word", flat=True)) == ["TABBY"]
    finally:
        call_command("migrate", "library", last, verbosity=0)


def test_an_index_of_another_format_is_made_again(member, cat, file, move_house):
    back_up(file)
    rewritten(file, manifest_with(index_format=0))
    move_house()
    assert restore(file).queued == 1
    runner.drain()
    assert "matches the records" in checks.index()
    assert "cat" in member.tags(cat)


def test_a_damaged_or_hostile_backup_leaves_the_home_empty(cat, file, move_house, settings):
    back_up(file)
    sound, labels = file.read_bytes(), "records/library.label.jsonl"
    move_house()

    def flipped(member):
        data, entry = bytearray(sound), zipfile.ZipFile(file).getinfo(member)
        data[entry.header_offset + 200] ^= 1
        file.write_bytes(data)

    def edited(change):
        return lambda: rewritten(file, change)

    original = next(name for name in zipfile.ZipFile(file).namelist() if "originals" in name)
    orphan = lambda members: members.update({labels: members[labels].replace(b",%d," % cat, b",99999,")})  # noqa: E731
    for cause, spoil in [
        ("cut off", lambda: file.write_bytes(sound[:-100])),
        ("CRC", lambda: flipped(original)),
        ("CRC", lambda: flipped("index/features")),
        ("not a backup", edited(lambda members: members.pop(MANIFEST))),
        ("newer Annor", edited(manifest_with(format=2))),
        ("newer Annor", edited(manifest_with(migrations=[["library", "9999_later"]]))),
        ("damaged", edited(lambda members: members.pop(labels))),
        ("damaged", edited(lambda members: members.update({labels: members[labels] + b"[1]\n"}))),
        ("foreign key", edited(orphan)),
        ("a file named", edited(lambda members: members.update({"files/../secret": b"x"}))),
        ("expands", edited(lambda members: members.update({labels: bytes(30_000_000)}))),
    ]:
        file.write_bytes(sound)
        spoil()
        with pytest.raises(AnnorError, match=cause):
            restore(file)
        assert (User.objects.count(), Dataset.objects.count()) == (0, 0)
        assert not list(filter(Path.is_file, settings.MEDIA_ROOT.rglob("*")))
    file.write_bytes(sound)
    assert restore(file).photos == 1


@settings(max_examples=settings().max_examples // 6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_mutated_backup_is_restored_or_refused(file, move_house, data):
    sound = (Path(__file__).parents[2] / "releases" / version("annor") / "annor.backup").read_bytes()
    file.write_bytes(data.draw(mutated(sound)))
    try:
        assert restore(file).users
    except AnnorError:
        assert User.objects.count() == 0
    finally:
        move_house()


def test_a_backup_cannot_make_the_site_serve_some_other_file(member, cat, file, move_house, tmp_path):
    (other := tmp_path / "other").write_text("not a photo")
    Photo.objects.update(path=str(other), size=other.stat().st_size, modified=other.stat().st_mtime_ns)
    back_up(file)
    move_house()
    restore(file)
    assert member.get(f"/api/v1/photos/{cat}/original").status_code == 400


def test_every_space_and_table_of_the_index_is_carried(member, cat, file, move_house):
    def whole_index():
        """Less the number of its generation, and the hash functions, which are drawn when first needed."""
        return {re.sub(r"g\d+_", "", line) for line in taggers.whole_store()._db.iterdump() if "_hashes" not in line}

    patches = unit(np.random.default_rng(0).normal(size=(64, 384)).astype(np.float32)) * 0.5**0.5
    PATCHES.index().put({cat: merge(patches).pack()})
    before = whole_index()
    back_up(file)
    move_house()
    restore(file)
    assert [line[:80] for line in whole_index() ^ before] == []
