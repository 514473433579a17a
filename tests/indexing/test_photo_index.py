import multiprocessing
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import pytest
from PIL import Image
from skimage import data

from indexing.lsh.probing import everything
from indexing.lsh.tables import TABLES
from indexing.photo_index import NotIndexedError, PhotoIndex
from indexing.stores import open_store
from indexing.stores.base import StoreError
from indexing.stores.sqlite import SqliteStore

PHOTOS = {photo: Image.fromarray(load()) for photo, load in enumerate([data.astronaut, data.coffee, data.rocket])}


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return sorted(db.iterdump())


def filled(path, photos):
    index = PhotoIndex(SqliteStore(path))
    index.add({photo: PHOTOS[photo] for photo in photos})
    return index


def test_each_table_finds_a_photo_by_its_smaller_self():
    index = filled(":memory:", PHOTOS)
    query = index.description(PHOTOS[1].reduce(2))
    for table in TABLES:
        assert 1 in index.candidates(query, [table], everything, 3)
    assert index.candidates(query, ["keypoints"], everything, 1) == [1]


def test_adding_again_changes_nothing_and_removing_leaves_no_trace(tmp_path):
    filled(tmp_path / "one", [0])
    filled(tmp_path / "all", PHOTOS)
    index = filled(tmp_path / "all", PHOTOS)
    index.remove([1, 2, 99])
    assert index.indexed() == {0}
    assert contents(tmp_path / "all") == contents(tmp_path / "one")
    with pytest.raises(NotIndexedError, match="missing from the index"):
        index.description(1)


@pytest.mark.parametrize("then", ["add", "remove"])
def test_work_cut_short_can_be_finished_or_undone(tmp_path, then):
    class Failing(SqliteStore):
        def insert(self, table, entries):
            super().insert(table, entries)
            raise StoreError("Cut short.")

    index = filled(tmp_path / "cut", [0])
    with pytest.raises(StoreError):
        PhotoIndex(Failing(tmp_path / "cut")).add({1: PHOTOS[1]})
    assert index.indexed() == {0}
    if then == "add":
        index.add({1: PHOTOS[1]})
    else:
        index.remove([1])
    filled(tmp_path / "whole", [0, 1] if then == "add" else [0])
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_processes_that_start_together_build_one_index(tmp_path):
    # Test modules cannot be imported by name, so the children are sent their program as text.
    program = (
        "from indexing.photo_index import PhotoIndex; from indexing.stores import open_store\n"
        "barrier.wait(60); PhotoIndex(open_store(url)).add(photos)"
    )
    url, context = f"sqlite://{tmp_path}/shared", multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(len(PHOTOS), context) as pool:
        shared = {"url": url, "barrier": manager.Barrier(len(PHOTOS))}
        for job in [pool.submit(exec, program, shared | {"photos": dict([item])}) for item in PHOTOS.items()]:
            job.result()
    filled(tmp_path / "alone", PHOTOS)
    assert PhotoIndex(open_store(url)).indexed() == set(PHOTOS)
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")
