"""Starting Django outside a web server, on a database that is up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from indexing.errors import AnnorError


def set_up(adopt: bool = False) -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    os.environ["DJANGO_SETTINGS_MODULE"] = "annor_web.settings"
    django.setup()
    from annor_web.services import places, shared

    with setup_lock():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise AnnorError(f"{records_place()} was written by a newer Annor. Upgrade to open it.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        settings.SECRET_KEY = shared.agreed("secret", settings.SECRET_KEY)
        places.check_places(adopt)


def records_place() -> str:
    """To start a sentence."""
    from django.conf import settings

    return f"The database “{settings.DATABASES['default']['NAME']}”" if settings.DATABASE_URL else str(settings.HOME)


@contextmanager
def setup_lock() -> Iterator[None]:
    """Held while the records are migrated or restored, since processes may start at once, on any machines."""
    from django.conf import settings
    from django.db import connection
    from filelock import FileLock

    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "setup.lock"):
            yield
        return
    # On a connection of its own, whose end releases it however that comes.
    holder = connection.copy()
    try:
        holder.cursor().execute("SELECT pg_advisory_lock(hashtext('annor setup'))")
        yield
    finally:
        holder.close()
