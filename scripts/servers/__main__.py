"""Start servers on loopback, print the settings that use them, and stop them on Ctrl+C. Their data is not kept."""

import argparse
import signal
import sys
from contextlib import ExitStack, suppress

from scripts.servers.cassandra import Cassandra
from scripts.servers.postgresql import Postgresql
from scripts.servers.redis import Redis
from scripts.servers.s3 import S3
from scripts.servers.server import NotInstalledError, settings_for

SERVERS = {"database": Postgresql, "broker": Redis, "media": S3, "index": Cassandra}

parser = argparse.ArgumentParser("python -m scripts.servers", description=__doc__)
parser.add_argument("--only", nargs="+", choices=SERVERS, default=list(SERVERS))
wanted = parser.parse_args().only
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try:
    with ExitStack() as running, suppress(KeyboardInterrupt):
        for setting, url in settings_for("annor", *(running.enter_context(SERVERS[part]()) for part in wanted)).items():
            print(f"export {setting}='{url}'", flush=True)
        signal.pause()
except NotInstalledError as error:
    sys.exit(str(error))
