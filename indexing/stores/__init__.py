"""Where derived data lives: one protocol, and one store a file."""

from importlib import import_module

from indexing.errors import AnnorError
from indexing.stores.base import Store

# URL scheme to module. A module is imported on use, so its driver is needed only then.
STORES = {"sqlite": "indexing.stores.sqlite"}


def open_store(url: str) -> Store:
    """Open the store at a URL such as `sqlite:///data/index.sqlite3`. `sqlite://` is in memory."""
    scheme, _, location = url.partition("://")
    if scheme not in STORES:
        raise AnnorError(f"An index URL starts with one of: {', '.join(f'{name}://' for name in STORES)}")
    store: Store = import_module(STORES[scheme]).connect(location)
    return store
