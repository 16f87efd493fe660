"""Signing in with GitHub: python-social-auth's backend, and our steps in its pipeline."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from social_core.backends.github import GithubOAuth2
from social_core.backends.oauth import BaseOAuth2PKCE
from social_core.exceptions import AuthAssociationError, AuthCanceled, AuthProviderError
from social_django.middleware import SocialAuthExceptionMiddleware

from accounts import tokens
from accounts.models import Account
from accounts.people import link
from accounts.syncing import sync
from catalog.errors import Refusal
from catalog.github import records
from catalog.github.starrers import store_person


class GitHub(GithubOAuth2, BaseOAuth2PKCE):
    """With PKCE and no scopes, at the addresses in the settings."""

    def authorization_url(self) -> str:
        return f"{settings.GITHUB_URL}/login/oauth/authorize"

    def access_token_url(self) -> str:
        return f"{settings.GITHUB_URL}/login/oauth/access_token"

    def api_url(self) -> str:
        return f"{settings.GITHUB_API_URL}/"

    def get_key_and_secret(self) -> tuple[str, str]:
        return settings.GITHUB_CLIENT_ID, settings.GITHUB_CLIENT_SECRET

    def user_data(self, access_token: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Without the second request for email addresses, for which we have no use."""
        return self._user_data(access_token)


class Uninvited(Refusal):
    status = 403

    def __init__(self) -> None:
        super().__init__("This site is closed to new accounts. Ask whoever runs it for an invitation.")


class SignInFailures(SocialAuthExceptionMiddleware):
    def get_message(self, request: HttpRequest, exception: Exception) -> str:
        if isinstance(exception, AuthCanceled):
            return "You declined on GitHub, so nothing was read or stored."
        if isinstance(exception, AuthProviderError):
            return "GitHub didn't answer as it should. Try again in a few minutes."
        if isinstance(exception, AuthAssociationError):
            return "That GitHub login isn't the one that you are signed in with. Sign out first."
        return "That sign-in has expired or wasn't accepted. Try again."


def find_user(backend: GitHub, uid: str, user: User | None = None, social: Any = None, **_: Any) -> dict[str, User]:
    """The name is made from the id, so that no GitHub login can ever be taken for a local user's, or joined to one."""
    if user and not social:
        raise AuthAssociationError(backend, code="identity_in_use", stage="pipeline")
    if settings.CLOSED and not social:
        raise Uninvited
    return {"user": user or User.objects.get_or_create(username=f"github:{uid}", defaults={"password": "!"})[0]}


def start_sync(user: User, response: dict[str, Any], **_: Any) -> None:
    """Takes the place of the stock step that would store the tokens in plain text."""
    if not user.is_active:
        return
    with transaction.atomic():
        account = link(user, store_person(records.person(response)), Account.Proof.SIGN_IN)
        tokens.save(account, response)
    sync.begin(account, login_is_fresh=True)
