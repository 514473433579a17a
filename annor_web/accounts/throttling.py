from typing import Any

from django.http import HttpRequest

from annor_web.accounts.models import User


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Failed sign-ins are counted by the folded name, or each letter case would get tries of its own."""
    given = credentials or request.POST
    return User.key_of(str(given.get("username") or given.get("name") or ""))[:200]
