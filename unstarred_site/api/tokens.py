"""Personal tokens. A secret has 256 random bits, so a plain hash guards it as well as a slow one would."""

import secrets
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from catalog.errors import Refusal
from unstarred_site.api.models import Token

PREFIX = "unstarred_"  # So that one which leaks can be recognised.
MAX_TOKENS = 20


@transaction.atomic
def issue(user: User, name: str) -> str:
    """Return the secret, which can't be had again."""
    secret = PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    if user.api_tokens.count() > MAX_TOKENS:
        raise Refusal(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    return secret


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=_digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed("That token is unknown or was revoked. Make one on your account page.")
        if token.used_on != (today := timezone.localdate()):
            Token.objects.filter(pk=token.pk).update(used_on=today)
        return token.user, token


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
