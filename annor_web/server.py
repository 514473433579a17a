"""`annor serve`: the web server and the workers, together."""

import errno
import signal
import socket
import sys
import threading
from ipaddress import ip_address

import waitress
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from annor_web.accounts.invitations import first_admin_path
from annor_web.jobs.supervisor import Workers
from annor_web.library.demo import load_demo
from annor_web.search import shelves
from annor_web.services import probes, shared
from annor_web.tagging.model import await_model, request_model
from indexing.errors import AnnorError
from indexing.networks.sessions import cores
from indexing.photos.decode import MAX_BYTES


def serve(host: str, port: int, workers: int | None, demo: bool) -> None:
    probes.check_at_start()
    listener = _listen(host, port)
    bound, port = listener.getsockname()[:2]
    if not ip_address(bound).is_loopback and not settings.SITE_URL:
        settings.ALLOWED_HOSTS = ["*"]  # Other machines may know this one by any name.
    shown = "localhost" if ip_address(bound).is_unspecified else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(shown)
    address = settings.SITE_URL or f"http://{shown}:{port}"
    shared.remember("address", address)

    call_command("clearsessions")
    request_model()
    if demo:
        load_demo()
    server = waitress.create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        connection_limit=1000,
        asyncore_use_poll=True,
        max_request_body_size=MAX_BYTES + 10**7,
        url_scheme="https" if settings.SESSION_COOKIE_SECURE else "http",
        trusted_proxy=settings.PROXY,
        trusted_proxy_headers={"x-forwarded-for", "x-forwarded-proto"} if settings.PROXY else set(),
        ident="annor",
    )
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda *_: sys.exit())
    # The pages' code loads before the workers start, or the first visitor would wait while they share the cores.
    get_resolver().reverse_dict  # noqa: B018
    with Workers(min(cores(), 2) if workers is None else workers):
        welcome = f"Annor is at {address}/  (data in {settings.HOME}; Ctrl+C stops it)"
        if path := first_admin_path():
            welcome += f"\nCreate the admin's account with this one-time link: {address}{path}"
        print(welcome, flush=True)
        for task in (shelves.warm_up, await_model):
            threading.Thread(target=task, daemon=True).start()
        server.run()


def last_address() -> str:
    """Where the site is served, for commands that print links."""
    return settings.SITE_URL or shared.recalled("address") or "http://127.0.0.1:8000"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AnnorError(
                f"Port {port} is in use, perhaps by another Annor. Stop that, or choose another with --port."
            ) from error
        raise AnnorError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
