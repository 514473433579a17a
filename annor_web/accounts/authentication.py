from drf_spectacular.authentication import TokenScheme
from rest_framework import authentication, exceptions

from annor_web.accounts.models import Token, User
from annor_web.accounts.secrets import digest


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=digest(key), user__is_active=True).first()
        if token is None:
            raise exceptions.AuthenticationFailed("The token is unknown or has been revoked.")
        return token.user, token


class _Documented(TokenScheme):
    target_class = TokenAuthentication  # type: ignore[assignment]
    priority = 1
