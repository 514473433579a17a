"""Django's and Celery's settings for each service: from its URL or, with none, for files in the home."""

import ssl
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from indexing.address import read_address, require_driver
from indexing.errors import AnnorError

# Seconds to wait for a server that neither answers nor refuses.
PATIENCE = 3


def site_url(url: str) -> str:
    if url:
        address = read_address(url, "ANNOR_URL", ["https", "http"])
        if len(address.hosts) != 1 or address.path or address.options or address.user:
            raise AnnorError("ANNOR_URL is a host's address with no path, such as https://photos.example.org")
    return url.rstrip("/")


def proxy(address: str) -> str | None:
    """Waitress compares it as text, so a name or a range would silently match nothing."""
    try:
        return str(ip_address(address)) if address not in ("", "*") else address or None
    except ValueError:
        raise AnnorError("ANNOR_PROXY is one IP address, or * if only the proxy can reach the port.") from None


def database(url: str, home: Path) -> dict[str, Any]:
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": home / "annor.sqlite3",
            "CONN_MAX_AGE": None,
            # A deferred transaction that starts to write fails at once if another is writing; this one waits.
            "OPTIONS": {"init_command": "PRAGMA journal_mode=WAL", "transaction_mode": "IMMEDIATE", "timeout": 30},
            "TEST": {"NAME": home / "test.sqlite3"},
        }
    address = read_address(url, "ANNOR_DATABASE_URL", ["postgresql", "postgres"])
    require_driver("psycopg", "PostgreSQL")
    if not 0 < len(address.path) < 64:
        raise AnnorError("ANNOR_DATABASE_URL needs a database's name, as in postgresql://user:password@host/annor")
    patience = {
        "connect_timeout": PATIENCE,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 20_000,
    }
    return {
        "ENGINE": "annor_web.services.postgresql",
        "NAME": address.path,
        "USER": address.user,
        "PASSWORD": address.password,
        "HOST": ",".join(host for host, _ in address.hosts),
        "PORT": ",".join(str(port or "") for _, port in address.hosts),
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"application_name": "annor", **patience, **address.options},
    }


def storage(url: str) -> dict[str, Any]:
    if not url:
        return {"BACKEND": "annor_web.library.storage.DurableStorage"}
    address = read_address(url, "ANNOR_MEDIA_URL", ["s3"], ["endpoint", "region", "ca"])
    require_driver("storages", "S3")
    if not (address.user and address.password and len(address.hosts) == 1 and not address.hosts[0][1]):
        raise AnnorError("ANNOR_MEDIA_URL has the form s3://key:secret@bucket/folder?endpoint=https://host:port")
    if (endpoint := address.options.get("endpoint")) and urlsplit(endpoint).scheme not in ("http", "https"):
        raise AnnorError("The endpoint in ANNOR_MEDIA_URL must start with https:// or http://")
    return {
        "BACKEND": "annor_web.services.s3.BucketStorage",
        "OPTIONS": {
            "access_key": address.user,
            "secret_key": address.password,
            "bucket_name": address.hosts[0][0],
            "location": address.path,
            "endpoint_url": endpoint,
            "region_name": address.options.get("region", "us-east-1"),
            "verify": address.options.get("ca"),
        },
    }


def broker(url: str, home: Path) -> dict[str, Any]:
    if not url:
        messages = home / "broker" / "messages"
        messages.mkdir(parents=True, exist_ok=True)
        folders = {"data_folder_in": messages, "data_folder_out": messages, "control_folder": home / "broker/control"}
        return {
            "broker_url": "filesystem://localhost",
            "broker_transport": "annor_web.jobs.broker:Transport",
            "broker_transport_options": {name: str(path) for name, path in folders.items()}
            | {"polling_interval": 0.025},
        }
    address = read_address(url, "ANNOR_BROKER_URL", ["redis", "rediss"], ["ca"])
    require_driver("redis", "Redis")
    if len(address.hosts) != 1 or not (address.path or "0").isdecimal():
        raise AnnorError("ANNOR_BROKER_URL has the form redis://:password@host:port/number")
    # Left to itself, Celery accepts any certificate.
    tls = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, "ssl_ca_certs": address.options.get("ca")}
    # Written afresh, since Celery's reader trips over some characters in a password, and shows them in its error.
    login = f"{quote(address.user, safe='')}:{quote(address.password, safe='')}@" * bool(address.password)
    return {
        "broker_url": f"{address.scheme}://{login}{url.partition('://')[2].rpartition('@')[2].partition('?')[0]}",
        "broker_use_ssl": address.scheme == "rediss" and tls,
        "broker_transport_options": {"socket_connect_timeout": PATIENCE, "socket_timeout": PATIENCE, "max_retries": 0},
    }
