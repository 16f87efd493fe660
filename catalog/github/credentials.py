"""As whom the site speaks to GitHub."""

from dataclasses import dataclass, field

from django.conf import settings
from django.core.cache import cache
from django.utils.crypto import salted_hmac


@dataclass(frozen=True)
class Credential:
    name: str  # Names its quota, and is safe to show.
    secret: str = field(default="", repr=False)  # A token, or with `client_id` the OAuth app's secret.
    client_id: str = ""


ANONYMOUS = Credential("no token")
REJECTED_SECONDS = 3600  # Then the token is tried again.


def given_token() -> Credential | None:
    token = settings.GITHUB_TOKEN
    return Credential(f"GITHUB_TOKEN {_tag(token)}", token) if token else None


def site_token() -> Credential | None:
    """Not while GitHub rejects it and the OAuth app can take its place."""
    token = given_token()
    return None if token and oauth_app() and rejection(token) else token


def oauth_app() -> Credential | None:
    client_id, secret = settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET
    return Credential(f"OAuth app {_tag(client_id)}", secret, client_id) if client_id and secret else None


def site_credential() -> Credential:
    return site_token() or oauth_app() or ANONYMOUS


def rejection(credential: Credential) -> str:
    """What GitHub said, if it has lately rejected this credential."""
    return cache.get(_rejection_key(credential), "")


def note_rejection(credential: Credential, words: str) -> None:
    if credential in (given_token(), oauth_app()):
        cache.set(_rejection_key(credential), words, REJECTED_SECONDS)


def note_acceptance(credential: Credential) -> None:
    cache.delete(_rejection_key(credential))


def _rejection_key(credential: Credential) -> str:
    return f"rejected:{_tag(credential.secret)}"


def _tag(text: str) -> str:
    """Tells a new token from the one before, whose quota and owner no longer apply."""
    return salted_hmac("credential", text, algorithm="sha256").hexdigest()[:8]
