"""A person's OAuth tokens, encrypted with a key derived from SECRET_KEY."""

import base64
import json
import time
from collections.abc import Mapping
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables
from social_core.exceptions import AuthProviderError, SocialAuthBaseException
from social_django.utils import load_backend, load_strategy

from accounts.models import Account
from catalog.github.errors import Unavailable

MARGIN_SECONDS = 600


@sensitive_variables()
def save(account: Account, grant: Mapping[str, Any]) -> None:
    """Keep the tokens in GitHub's reply to a sign-in or a renewal."""
    lifetime = grant.get("expires_in")
    tokens = {
        "access": grant["access_token"],
        "refresh": grant.get("refresh_token"),
        "expires": time.time() + int(lifetime) if lifetime else None,
    }
    _store(account, _cipher().encrypt(json.dumps(tokens).encode()).decode())


def forget(account: Account) -> None:
    _store(account, "")


@sensitive_variables()
def access_token(account: Account) -> str | None:
    """Renewed if it is about to expire. None if the person has to sign in again."""
    try:
        tokens = json.loads(_cipher().decrypt(account.sealed_tokens))
    except InvalidToken:
        return None
    if not tokens["expires"] or tokens["expires"] > time.time() + MARGIN_SECONDS:
        return tokens["access"]
    try:
        grant = load_backend(load_strategy(), "github", None).refresh_token(tokens["refresh"])
    except AuthProviderError as error:
        if error.code != "http_error" or (error.status_code or 0) >= 500:
            raise Unavailable("GitHub can't be reached just now.") from None
        return None
    except SocialAuthBaseException:
        return None
    save(account, grant)
    return grant["access_token"]


def _store(account: Account, sealed: str) -> None:
    """Never over the tokens of a newer sign-in."""
    Account.objects.filter(pk=account.pk, sealed_tokens=account.sealed_tokens).update(sealed_tokens=sealed)
    account.sealed_tokens = sealed


def _cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = (salted_hmac("accounts.tokens", "", secret, algorithm="sha256").digest() for secret in secrets)
    return MultiFernet(Fernet(base64.urlsafe_b64encode(key)) for key in keys)
