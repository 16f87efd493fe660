"""Friends whom the operator has invited. Such an account proves no GitHub login, and is signed in to by link."""

import secrets

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import QuerySet
from django.urls import reverse

from catalog.errors import Refusal

PREFIX = "invited:"  # The rest is random, so that a name can be used again after its account is deleted.
MAX_NAME = 100


class Links(PasswordResetTokenGenerator):
    """A token lasts for PASSWORD_RESET_TIMEOUT, or until its user next signs in."""

    key_salt = "accounts.invitations"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return f"{user.username} {user.last_login} {timestamp}"


def friends() -> QuerySet[User]:
    return User.objects.filter(username__startswith=PREFIX).order_by("first_name")


def is_friend(user: User) -> bool:
    return user.username.startswith(PREFIX)


def invite(name: str, again: bool = False) -> User:
    """The friend of this name. One who has signed in is given only `again`, or a namesake would get their account."""
    name = " ".join(name.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise Refusal(f"Give your friend's name, in at most {MAX_NAME} letters.")
    known = friends().filter(first_name__iexact=name).first()
    if known and known.last_login and not again:
        raise Refusal(
            f"{known.first_name} has an account already. Give another friend another name. For a new link to "
            "that account, press New link on the Friends page, or run `unstarred invite --again`."
        )
    return known or User.objects.create_user(PREFIX + secrets.token_hex(6), first_name=name)


def link_for(friend: User) -> str:
    return reverse("invitation", args=[friend.pk, Links().make_token(friend)])


def friend_with(key: int, token: str) -> User | None:
    friend = friends().filter(pk=key, is_active=True).first()
    return friend if Links().check_token(friend, token) else None
