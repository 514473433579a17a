"""Answers that belong to no app."""

import logging
import sys

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.log import log_response

from annor_web.failures import DISK_FULL, is_disk_full, is_outage, plain_message
from annor_web.services import probes
from indexing.errors import AnnorError

# Seconds after which to ask again, during an outage.
RETRY = 5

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
    if is_disk_full(error):
        return _failure(request, 507, "The disk is full", DISK_FULL)
    if not is_outage(error):
        return None
    # A driver's own words may name a host or an account, so only the log has them.
    cause = str(error) if isinstance(error, AnnorError) else "The database does not answer."
    response = _failure(request, 503, "Annor is waiting for a server", cause)
    response["Retry-After"] = RETRY
    if request.method == "GET":
        response["Refresh"] = RETRY
    log_response("%s: %s", request.path, plain_message(error), response=response, request=request)
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """Also reached from outside any view, as when the database fails while the visitor is being identified."""
    if (error := sys.exception()) and (response := plain_failure(request, error)):
        return response
    return _failure(request, 500, "Something went wrong", "Annor failed at this. The server’s log has the cause.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_api(request):
        return JsonResponse({"detail": "Not found."}, status=404)
    return render(request, "404.html", status=404)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        cause = "Annor does not answer at this address. Its owner can set ANNOR_URL to allow it."
        return _failure(request, 400, "Wrong address", cause)
    return _failure(request, 400, "Annor cannot read that", "The request is malformed or too large.")


def _failure(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    """Drawn without the request, since finding out who sent it may be what failed."""
    if _is_api(request):
        return JsonResponse({"detail": cause}, status=status)
    context = {"title": title, "cause": cause, "waiting": status == 503, "again": request.method == "GET"}
    return HttpResponse(render_to_string("failure.html", context), status=status)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")
