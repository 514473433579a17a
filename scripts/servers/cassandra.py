import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import Cluster, NoHostAvailable
from filelock import FileLock

from scripts.servers.server import CACHE, Server, free_port, program

_POM = Path(__file__).with_name("pom.xml")
# The parts of Java 17 that Cassandra reaches into.
_OPENED = {
    "java.base": "java.io java.lang java.lang.module java.lang.reflect java.math java.net java.nio java.util "
    "java.util.concurrent java.util.concurrent.atomic jdk.internal.loader jdk.internal.math jdk.internal.misc "
    "jdk.internal.module jdk.internal.ref jdk.internal.reflect jdk.internal.util.jar sun.nio.ch",
    "java.management": "com.sun.jmx.remote.security",
    "java.management.rmi": "com.sun.jmx.remote.internal.rmi",
    "java.rmi": "sun.rmi.registry sun.rmi.server",
    "java.sql": "java.sql",
    "jdk.management": "com.sun.management.internal",
}
# These shorten waits that are meant for a real network.
_PROPERTIES = {
    "skip_wait_for_gossip_to_settle": 0,
    "ring_delay_ms": 1000,
    "superuser_setup_delay_ms": 0,
    "auth_bcrypt_gensalt_log2_rounds": 4,
}
_LOGGING = """<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender">
<encoder><pattern>%date %level %msg%n</pattern></encoder></appender>
<root level="WARN"><appender-ref ref="out"/></root></configuration>"""


class Cassandra(Server):
    """One node. Alone, it asks for a password, and offers TLS with `certificate`."""

    setting = "ANNOR_INDEX_URL"

    def __init__(self, hasty: bool = False) -> None:
        super().__init__(hasty)
        self._gossip_port, self._ring = free_port(), [self]

    @property
    def certificate(self) -> Path:
        return self.folder / "certificate.pem"

    def configure(self) -> list[Any]:
        java = program("java", "Java 17", *Path("/usr/lib/jvm").glob("*17*/bin"))
        libraries, place = _libraries(), self._ring.index(self)
        settings = {
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "crypto_provider": [{"class_name": "org.apache.cassandra.security.JREProvider"}],
            "commitlog_sync": "periodic",
            "commitlog_sync_period": "10000ms",
            "listen_address": self.host,
            "rpc_address": self.host,
            "storage_port": self._gossip_port,
            "native_transport_port": self.port,
            "initial_token": str(2**64 * place // len(self._ring) - 2**63 + 1),
            "num_tokens": 1,
            "auto_bootstrap": False,
            "auto_snapshot": False,
            "seed_provider": [
                {
                    "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
                    "parameters": [{"seeds": ",".join(node.host for node in self._ring)}],
                }
            ],
        }
        if len(self._ring) == 1:
            settings |= {"authenticator": "PasswordAuthenticator", "credentials_validity": "0ms"}
            settings |= {"client_encryption_options": self._tls(java)}
        if self._hasty:  # By default it gives a write up after two seconds, which a busy machine can take.
            waits = ("read_request", "range_request", "write_request", "request", "cas_contention")
            settings |= {f"{name}_timeout": "14s" for name in waits}
            settings |= {"periodic_commitlog_sync_lag_block": "600s"}  # Or writes stop while a slow disk catches up.
        (self.folder / "cassandra.yaml").write_text(yaml.safe_dump(settings))
        (self.folder / "logback.xml").write_text(_LOGGING)
        properties = _PROPERTIES | {"config": (self.folder / "cassandra.yaml").as_uri(), "storagedir": self.folder}
        if self._hasty:
            properties |= {"test.flush_local_schema_changes": "false", "unsafesystem": "true"}
        return [
            *(java, "-Xms768m", "-Xmx768m", "-XX:+UseParallelGC", *["-XX:TieredStopAtLevel=1"] * self._hasty),
            f"-javaagent:{next(libraries.glob('jamm-*.jar'))}",
            *(f"--add-opens={module}/{each}=ALL-UNNAMED" for module in _OPENED for each in _OPENED[module].split()),
            *(f"-Dcassandra.{name}={value}" for name, value in properties.items()),
            *("-Dcassandra-foreground=true", "-Dlogback.configurationFile=logback.xml"),
            *("-cp", libraries / "*", "org.apache.cassandra.service.CassandraDaemon"),
        ]

    def greet(self) -> None:
        try:
            with self._cluster(self.password) as cluster:
                cluster.connect()
                if sum(bool(host.is_up) for host in cluster.metadata.all_hosts()) < len(self._ring):
                    raise ConnectionError("The ring is not whole yet.")
        except NoHostAvailable:  # A new node has the password "cassandra".
            with self._cluster("cassandra") as cluster:
                cluster.connect().execute("ALTER ROLE cassandra WITH PASSWORD = %s", [self.password])
            raise

    def _cluster(self, password: str) -> Cluster:
        login = PlainTextAuthProvider("cassandra", password) if len(self._ring) == 1 else None
        return Cluster([self.host], self.port, auth_provider=login, protocol_version=4)

    def url(self, name: str) -> str:
        login = f"cassandra:{self.password}@" * (len(self._ring) == 1)
        return f"cassandra://{login}{','.join(f'{node.host}:{node.port}' for node in self._ring)}/{name}"

    def _tls(self, java: str) -> dict[str, Any]:
        keytool = [Path(java).with_name("keytool"), "-keystore", "keys", "-storepass", self.password, "-alias", "node"]
        for action in (
            ["-genkeypair", "-keyalg", "EC", "-dname", "CN=node", "-ext", f"san=ip:{self.host}"],
            ["-exportcert", "-rfc", "-file", self.certificate],
        ):
            subprocess.run([*keytool, *action], cwd=self.folder, check=True, capture_output=True)
        return {"enabled": True, "optional": True, "keystore": "keys", "keystore_password": self.password}


@contextmanager
def ring(size: int) -> Iterator[list[Cassandra]]:
    """Nodes at 127.0.0.1, 127.0.0.2 and so on, which Linux routes to loopback."""
    nodes = [Cassandra() for _ in range(size)]
    for number, node in enumerate(nodes, 1):
        node.host, node._ring = f"127.0.0.{number}", nodes
        node.port, node._gossip_port = nodes[0].port, nodes[0]._gossip_port
    with ExitStack() as running:
        yield [running.enter_context(node) for node in nodes]


def _libraries() -> Path:
    folder = CACHE / "cassandra"
    with FileLock(CACHE / "cassandra.lock"):
        if not (fetched := folder / "pom.xml").exists() or fetched.read_text() != _POM.read_text():
            for old in folder.glob("*.jar"):
                old.unlink()
            maven = [program("mvn", "maven"), "--quiet", "--batch-mode", "--file", _POM]
            subprocess.run(
                [*maven, "dependency:copy-dependencies", f"-DoutputDirectory={folder}"], check=True, stdout=2
            )
            fetched.write_text(_POM.read_text())
    return folder
