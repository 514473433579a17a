"""Reading a server's URL. No message repeats any of it, since it may hold a password."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import parse_qsl, unquote, urlsplit

from indexing.errors import AnnorError


@dataclass(frozen=True)
class Address:
    """`scheme://user:password@host:port,host:port/path?option=value`, decoded. A host with no port has 0."""

    scheme: str
    user: str
    password: str = field(repr=False)
    hosts: list[tuple[str, int]]
    path: str
    options: Mapping[str, str] = field(repr=False)


def read_address(url: str, name: str, schemes: Collection[str], known: Collection[str] | None = None) -> Address:
    """`name` says which URL it is, and `known` which options it may have, if not any."""
    scheme, _, rest = url.partition("://")
    if scheme not in schemes:
        raise AnnorError(f"{name} must start with {' or '.join(f'{each}://' for each in schemes)}")
    try:
        parts = urlsplit(f"//server/{rest.rpartition('@')[2]}")  # As a path, since there may be several hosts.
        user, _, password = (login := rest.rpartition("@")[0]).partition(":")
        if set(login) & set("/?#"):  # Other readers would take a piece of the password for the host, and show it.
            raise ValueError
        servers, _, path = parts.path[1:].partition("/")
        hosts = [(each.hostname or "", each.port or 0) for each in (urlsplit(f"//{one}") for one in servers.split(","))]
        options = dict(parse_qsl(parts.query, strict_parsing=True))
    except ValueError:
        raise AnnorError(
            f"{name} is malformed. A port is a number, and in a password / ? # are written %2F %3F %23."
        ) from None
    if known is not None and not options.keys() <= set(known):
        raise AnnorError(f"{name} has an unknown option. It takes {', '.join(known)}.")
    return Address(
        scheme, unquote(user), unquote(password), hosts if servers else [], unquote(path).strip("/"), options
    )


def require_driver(module: str, server: str) -> None:
    if find_spec(module) is None:
        raise AnnorError(f"The driver for {server} is not installed. In Annor's folder: pip install '.[servers]'")
