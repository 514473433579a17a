"""Starting Django outside a web server, on a home that is up to date."""

import os

from indexing.errors import AnnorError


def set_up() -> None:
    import django
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from annor_web.home import setup_lock

    os.environ["DJANGO_SETTINGS_MODULE"] = "annor_web.settings"
    django.setup()
    with setup_lock(settings.HOME):
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if set(loader.applied_migrations) - set(loader.disk_migrations):
            raise AnnorError(f"{settings.HOME} was written by a newer Annor. Upgrade to open it.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
