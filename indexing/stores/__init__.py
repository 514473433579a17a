"""Where derived data lives: one protocol, and one store a file."""

from importlib import import_module

from indexing.address import require_driver
from indexing.errors import AnnorError
from indexing.stores.base import Store

# URL scheme to module, and to the driver that it imports. A module is imported on use, so its driver is needed then.
STORES = {"sqlite": ("indexing.stores.sqlite", "sqlite3"), "cassandra": ("indexing.stores.cassandra", "cassandra")}


def open_store(url: str) -> Store:
    """Open the store at a URL such as `sqlite:///data/index.sqlite3`. `sqlite://` is in memory."""
    scheme, _, location = url.partition("://")
    if scheme not in STORES:
        raise AnnorError(f"An index URL starts with one of: {', '.join(f'{name}://' for name in STORES)}")
    module, driver = STORES[scheme]
    require_driver(driver, scheme.capitalize())
    store: Store = import_module(module).connect(location)
    return store
