"""The rows of every model, each as a file of JSON lines: its columns, then its rows."""

import base64
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any
from zipfile import ZipFile

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from indexing.batches import batches

BATCH = 2000
MAX_LINE = 10**8
# Whoever could read a session's key could use it on the site that was backed up. So with the secret key.
LEFT_OUT = {"sessions.session", "services.sharedvalue"}


class _Encoder(DjangoJSONEncoder):
    def default(self, value: Any) -> Any:
        if isinstance(value, datetime):  # Django's own form drops the microseconds.
            return value.isoformat()
        return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else super().default(value)


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read in the block sees one moment. Unlike `atomic`, it makes no writer wait."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def migration_state() -> list[list[str]]:
    return sorted(map(list, MigrationRecorder(connection).applied_migrations()))


def are_known(state: list[list[str]]) -> bool:
    return {(app, name) for app, name in state} <= MigrationExecutor(connection).loader.disk_migrations.keys()


def dump(archive: ZipFile) -> None:
    encode = _Encoder(separators=(",", ":")).encode
    for name, model in _members(apps).items():
        columns = [field.attname for field in model._meta.concrete_fields]
        rows = model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH)
        with archive.open(name, "w", force_zip64=True) as file:
            file.write(f"{encode(columns)}\n".encode())
            for batch in batches(rows, BATCH):
                file.write("".join(f"{encode(row)}\n" for row in batch).encode())


def rewind(state: list[list[str]]) -> Apps:
    """Give an empty database the tables that it had at a migration state, and return the models of then."""
    wanted = [(app, name) for app, name in state]
    if state != migration_state():
        with connection.schema_editor() as editor:  # Not every migration can be run backwards.
            for model in apps.get_models():
                editor.delete_model(model)
            MigrationRecorder(connection).flush()
        executor = MigrationExecutor(connection)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
        executor.migrate(wanted, [step for step in plan if (step[0].app_label, step[0].name) in wanted])
    return MigrationExecutor(connection).loader.project_state(wanted).apps


def load(archive: ZipFile, then: Apps, progress: Callable[[int, int], object]) -> None:
    """Replace every row. Call it in a transaction, which puts off the checks of foreign keys."""
    members = _members(then)
    done, total = 0, sum(archive.getinfo(name).file_size for name in members)
    tables = [model._meta.db_table for model in members.values()]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
    for name, model in members.items():
        with archive.open(name) as file:
            rows = map(json.loads, iter(partial(file.readline, MAX_LINE), b""))
            make = _maker(model, next(rows, []))
            for batch in batches(map(make, rows), BATCH):
                model._base_manager.bulk_create(batch)
                progress(done + file.tell(), total)
            done += file.tell()
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(members.values())):
            cursor.execute(statement)


def _members(registry: Apps) -> dict[str, type[models.Model]]:
    return {
        f"records/{model._meta.label_lower}.jsonl": model
        for model in registry.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.label_lower not in LEFT_OUT
    }


def _maker(model: type[models.Model], columns: list[str]) -> Callable[[list[Any]], models.Model]:
    fields = model._meta.concrete_fields
    if sorted(columns) != sorted(field.attname for field in fields):
        raise ValueError(f"{model._meta.label} has other columns")
    for field in fields:  # These models are copies, so the real ones go on stamping their rows.
        if isinstance(field, models.DateField):
            field.auto_now = field.auto_now_add = False
    readers = [(field.to_python, columns.index(field.attname)) for field in fields]
    return lambda row: model(*[read(row[position]) for read, position in readers])
