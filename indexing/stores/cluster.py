"""Reaching a Cassandra cluster: what its URL says, the connection, and the driver's errors in plain words."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import cassandra
from cassandra import ConsistencyLevel, policies
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable
from cassandra.connection import ConnectionException
from cassandra.protocol import ErrorMessage, RequestValidationException
from cassandra.query import tuple_factory

from indexing.address import read_address
from indexing.errors import AnnorError, OutageError, RefusedError
from indexing.stores.base import StoreError

# Seconds to wait for a connection or a heartbeat, and for an answer.
_CONNECT, _ANSWER = 3, 15
_CONSISTENCIES = ("local_quorum", "quorum", "all", "local_one", "one")
_OPTIONS = ("replication", "consistency", "datacenter", "tls", "ca", "cert", "key")
_FAILURES = (cassandra.DriverException, NoHostAvailable, ConnectionException, ErrorMessage)


class Target:
    """`cassandra://user:password@host:port,host:port/keyspace?option=value`. docs/configuration.md has the options."""

    def __init__(self, url: str) -> None:
        self._address = address = read_address(url, "The index URL", ["cassandra"], _OPTIONS)
        self.keyspace, options = address.path, address.options
        self._consistency, replication = options.get("consistency", "local_quorum"), options.get("replication", "")
        _require(address.hosts, "a host")
        _require(len({port for _, port in address.hosts if port}) <= 1, "the same port for every host")
        _require(re.fullmatch(r"[a-z][a-z0-9_]{0,47}", self.keyspace), "a keyspace in lower case, such as /annor")
        _require(self._consistency in _CONSISTENCIES, f"a consistency among {', '.join(_CONSISTENCIES)}")
        _require(re.fullmatch(r"[1-9]?", replication), "a replication from 1 to 9")
        self.replication = int(replication or 0)
        self._tls = self._context() if options.keys() & {"tls", "ca", "cert", "key"} else None

    def cluster(self) -> Cluster:
        address, local = self._address, self._consistency.startswith("local")
        nearest = policies.DCAwareRoundRobinPolicy(address.options.get("datacenter", ""))
        profile = ExecutionProfile(
            policies.TokenAwarePolicy(nearest),
            consistency_level=ConsistencyLevel.name_to_value[self._consistency.upper()],
            serial_consistency_level=ConsistencyLevel.LOCAL_SERIAL if local else ConsistencyLevel.SERIAL,
            request_timeout=_ANSWER,
            row_factory=tuple_factory,
        )
        return Cluster(
            [host for host, _ in address.hosts],
            max(port for _, port in address.hosts) or 9042,
            auth_provider=PlainTextAuthProvider(address.user, address.password) if address.user else None,
            ssl_context=self._tls,
            execution_profiles={EXEC_PROFILE_DEFAULT: profile},
            reconnection_policy=policies.ConstantReconnectionPolicy(1, max_attempts=None),
            protocol_version=4,  # The driver checksums the frames of version 5 in Python.
            compression=False,
            connect_timeout=_CONNECT,
            control_connection_timeout=_ANSWER,
            idle_heartbeat_interval=2 * _CONNECT,
            idle_heartbeat_timeout=_ANSWER,
        )

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            causes = list(error.errors.values()) if isinstance(error, NoHostAvailable) else [error]
            who = "The index (Cassandra)"
            if any(isinstance(cause, cassandra.AuthenticationFailed) for cause in causes):
                raise RefusedError(f"{who} refused the name or password.") from error
            if isinstance(error, cassandra.RequestValidationException | RequestValidationException):
                raise StoreError(f"{who} cannot be used: {error}") from error
            if any("CERTIFICATE_VERIFY_FAILED" in str(cause) for cause in causes):
                raise RefusedError(f"{who} has a certificate that cannot be trusted.") from error
            if any(isinstance(cause, cassandra.Unavailable) for cause in causes):
                raise OutageError(f"{who} has too few nodes up.") from error
            raise OutageError(f"{who} does not answer.") from error

    def _context(self) -> ssl.SSLContext:
        options = self._address.options
        _require(options.get("tls") in ("verify-full", "verify-ca"), "tls=verify-full or tls=verify-ca")
        try:
            context = ssl.create_default_context(cafile=options.get("ca"))
            if "cert" in options:
                context.load_cert_chain(options["cert"], options.get("key"))
        except OSError as error:
            raise AnnorError(f"The index URL names a certificate or key that cannot be read: {error}.") from error
        context.check_hostname = options["tls"] == "verify-full"
        return context


def _require(holds: object, what: str) -> None:
    if not holds:
        raise AnnorError(f"The index URL needs {what}.")
