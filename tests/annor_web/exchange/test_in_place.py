import os

import pytest
from PIL import ExifTags, Image

from annor_web import checks
from annor_web.library import files
from annor_web.library.models import Photo
from indexing.errors import AnnorError
from tests.photos import encode, image, jpeg, write_folder

pytestmark = pytest.mark.usefixtures("unindexed")


@pytest.fixture
def archive(bring, tmp_path):
    folder = write_folder(tmp_path / "archive", {"cat": "pet", "coffee": "drink"})
    assert bring(folder, in_place=True)["report"]["photos"] == 2
    return folder


def named(name):
    return Photo.objects.get(name=name)


def test_nothing_is_copied_and_deleting_never_touches_the_file(admin, archive, settings, take):
    cat = named("cat0.jpg")
    assert not (settings.MEDIA_ROOT / "originals").exists()
    assert admin.get(f"/api/v1/photos/{cat.pk}/original").getvalue() == jpeg("cat")
    _, exported = take(admin)
    assert jpeg("cat") in map(exported.read, exported.namelist())
    admin.delete(f"/api/v1/photos/{cat.pk}")
    files.delete_files(cat.key)
    assert sorted(path.name for path in archive.iterdir()) == ["cat0.jpg", "coffee0.jpg", "keywords.csv"]
    assert (archive / "cat0.jpg").read_bytes() == jpeg("cat")


def test_files_that_go_missing_or_change_are_reported(admin, archive, bring, take):
    cat, coffee = named("cat0.jpg"), named("coffee0.jpg")
    (archive / "keywords.csv").unlink()
    (archive / "cat0.jpg").unlink()
    (archive / "coffee0.jpg").write_bytes(jpeg("rocket"))
    with pytest.raises(AnnorError, match="missing or changed: 2"):
        checks.in_place()
    assert b"The original is missing" in admin.get(f"/photos/{cat.pk}").content
    assert "has changed" in admin.photo(coffee.pk)["trouble"]
    assert admin.get(f"/api/v1/photos/{coffee.pk}/original").status_code == 400
    report = bring(archive, in_place=True)["report"]
    assert (report["new"], [each["file"] for each in report["skipped"]]) == (1, ["cat0.jpg", "coffee0.jpg"])
    assert take(admin)[0]["report"]["counts"]["skipped"] == 2


def test_a_file_that_was_only_touched_is_sound(archive):
    os.utime(archive / "cat0.jpg", (0, 0))
    assert "each as it was" in checks.in_place()


def test_a_moved_archive_is_found_again_even_under_a_name_that_is_not_text(admin, archive, bring, tmp_path):
    admin.answer(cat := named("cat0.jpg").pk, "tabby")
    (tmp_path / "disk").mkdir()
    archive.rename(tmp_path / "disk" / os.fsdecode(b"caf\xe9"))
    report = bring(tmp_path / "disk", in_place=True, dataset="archive")["report"]
    assert (report["photos"], report["new"], report["skipped"]) == (2, 0, [])
    assert admin.get(f"/api/v1/photos/{cat}/original").getvalue() == jpeg("cat")
    assert set(admin.tags(cat)) == {"pet", "tabby"}


def test_a_file_whose_metadata_was_rewritten_stays_the_same_photo(admin, archive, bring):
    Photo.objects.update(rights="Theirs")
    (exif := Image.Exif())[ExifTags.Base.Copyright] = "Ours"
    (archive / "cat0.jpg").write_bytes(rewritten := encode(image("cat"), quality=90, exif=exif))
    report = bring(archive, in_place=True)["report"]
    assert (report["new"], report["skipped"], named("cat0.jpg").rights) == (0, [], "Ours")
    assert admin.get(f"/api/v1/photos/{named('cat0.jpg').pk}/original").getvalue() == rewritten


def test_importing_it_again_as_a_copy_makes_the_copy(admin, archive, bring):
    bring(archive)
    (archive / "cat0.jpg").unlink()
    assert admin.get(f"/api/v1/photos/{named('cat0.jpg').pk}/original").getvalue() == jpeg("cat")
