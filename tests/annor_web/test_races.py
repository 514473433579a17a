"""Requests that arrive together, and text that a database might refuse."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection

from annor_web.accounts import users
from annor_web.accounts.models import User
from annor_web.jobs import queue
from annor_web.jobs.models import Job
from annor_web.library import counts, datasets, labels, moving, removal
from annor_web.library.models import Dataset, Label, Photo
from annor_web.tagging import generations
from annor_web.tagging.knowledge import current_labels
from indexing.errors import AnnorError
from tests.photos import jpeg

pytestmark = pytest.mark.both_databases


def together(*actions):
    """Their results, with None for one that was refused."""
    ready = threading.Barrier(len(actions))

    def run(action):
        connection.ensure_connection()
        ready.wait()
        try:
            with suppress(AnnorError):
                return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_a_job_or_a_generation_that_many_ask_for_is_made_once():
    assert len({job.pk for job in together(*[lambda: queue.enqueue("tidy", wake_workers=False)] * 8)}) == 1
    assert len({each.pk for each in together(*[generations.building] * 8)}) == 1


def test_the_same_bytes_at_once_are_one_photo_with_every_name(member, settings):
    data = jpeg("cat")
    answers = together(*(lambda name=name: member.send(data, name) for name in "abcdef"))
    photo = Photo.objects.get()
    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [201]
    assert sorted([photo.name, *photo.other_names]) == list("abcdef")
    assert (Job.objects.count(), len(list(settings.MEDIA_ROOT.glob("originals/*/*")))) == (2, 1)


def test_counts_stay_exact_while_photos_are_binned_and_moved_both_ways(admin, herd, monkeypatch):
    monkeypatch.setattr(counts, "LAG", 1)
    ids = [photo.pk for photo in herd(24)]
    both = [Dataset.objects.get(), datasets.create(admin.user, "field", shared=True)]

    def counted():
        return [each.photo_count for each in counts.with_counts(Dataset.objects.order_by("pk"))]

    for start in range(0, 24, 8):
        some = ids[start : start + 8]
        moves = (lambda to=to, some=some: moving.move_some(admin.user, some, to) for to in both * 2)
        together(counted, *moves, *[lambda some=some: removal.bin_photos(some[:3])] * 3)
    assert (counted(), sum(counted())) == ([each.photos.count() for each in both], 15)


def test_a_reader_misses_no_label_and_a_repeated_answer_is_stored_once(member, herd):
    photos = herd(4)

    def words():
        with current_labels(None) as (known,):
            return set(known.present)

    def teach(photo):
        for number in range(6):
            labels.correct(photo, f"word{photo.pk}x{number}", True, member.user)

    together(*(lambda photo=photo: teach(photo) for photo in photos * 2), lambda: [words() for _ in range(40)])
    assert (len(words()), Label.objects.count()) == (2 + 24, 8 + 24)


def test_two_admins_cannot_demote_each_other_and_a_name_is_taken_once(admin):
    admins = [admin.user, users.add_user("second", "admin")]
    together(*(lambda user=user: users.change_user(user, "member") for user in admins))
    assert User.objects.filter(role="admin").count() == 1
    together(*(lambda name=name: datasets.create(admin.user, name) for name in ("Trip", "trip", "TRIP", "tRip")))
    assert Dataset.objects.count() == 1


def test_odd_text_is_stored_and_looked_up(member, herd):
    (photo,) = herd(1)
    Photo.objects.update(caption="a\0b", other_names=["a\0b", "\\u0000", "\ud800"], media_type="x" * 99)
    photo.refresh_from_db()
    assert (photo.caption[::2], photo.other_names[0][::2], photo.other_names[1]) == ("ab", "ab", "\\u0000")
    assert member.get("/?dataset=%00").status_code == member.get("/?dataset=none").status_code == 404
