"""Answers that belong to no app."""

import logging
import sys

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views import defaults

from annor_web.failures import is_disk_full, is_outage, plain_message
from annor_web.services import probes

log = logging.getLogger(__name__)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


@login_not_required
def readiness(request: HttpRequest) -> HttpResponse:
    """Anyone may ask, so the cause of a failure goes only to the log."""
    failed = probes.failures()
    for probe, error in failed.items():
        log.error("Not ready: %s", probes.explained(probe, error))
    parts = {probe.__name__: "failing" if probe in failed else "ok" for probe in probes.PROBES}
    return JsonResponse({"status": "failing" if failed else "ok", **parts}, status=503 if failed else 200)


def plain_failure(request: HttpRequest, error: BaseException) -> HttpResponse | None:
    """None if the error is a fault in the code."""
    if not (status := 507 if is_disk_full(error) else 503 if is_outage(error) else None):
        return None
    cause, headers = plain_message(error), {"Retry-After": "5"}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": cause}, status=status, headers=headers)
    return HttpResponse(render_to_string("500.html", {"cause": cause}), status=status, headers=headers)


def server_error(request: HttpRequest) -> HttpResponse:
    """Also reached from outside any view, as when the database fails while the visitor is being identified."""
    error = sys.exception()
    return (error and plain_failure(request, error)) or defaults.server_error(request)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    return render(request, "404.html", status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is malformed or too large."
    if isinstance(exception, DisallowedHost):
        detail = "Annor does not answer at this address. Its owner can set ANNOR_URL to allow it."
    return JsonResponse({"detail": detail}, status=400)
