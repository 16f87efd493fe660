"""Stars from a file, for somebody whose account isn't synced with GitHub. They are private, and theirs alone."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django_q.tasks import async_task

from accounts import limits
from accounts.models import Account
from accounts.people import account_of, link
from accounts.syncing.gaps import embed
from catalog.errors import Refusal
from catalog.identity import one_writer
from catalog.models import Starrer
from catalog.uploads import UploadedStar, replace_stars

MAX_BYTES = 32 * 10**6
PER_HOUR = 20
ENCODED_AT_ONCE = 200  # While they wait. The rest are found by their words until a worker has read them.


def may_upload(account: Account | None) -> bool:
    """A sync would undo an upload."""
    return account is None or account.own_starrer is None or account.proof == Account.Proof.UPLOAD


def upload(user: User, file: UploadedFile) -> list[UploadedStar]:
    """It takes the place of an earlier upload, or of a typed login. Raises a Refusal, and then changes nothing."""
    from catalog.importing.uploads import read_upload

    if not may_upload(account_of(user)):
        raise Refusal("Your stars come from GitHub, so there is no need to upload them.")
    if (file.size or 0) > MAX_BYTES:
        raise Refusal(f"{file.name} is larger than {MAX_BYTES // 10**6} MB. A list of names alone is much smaller.")
    if not limits.allow("uploads", f"account {user.pk}", PER_HOUR):
        raise Refusal(f"You have uploaded {PER_HOUR} files this hour. Try again in the next one.")
    stars = read_upload(file.name or "The file", file.chunks())
    with transaction.atomic():
        one_writer()
        # No GitHub login has a space in it.
        key = {"source": Starrer.Source.UPLOADED, "login": f"Uploaded list {user.pk}"}
        starrer = Starrer.objects.get_or_create(**key, defaults={"private": True})[0]
        link(user, starrer, Account.Proof.UPLOAD)
        replace_stars(starrer, stars)
    own = list(starrer.uploaded_repos.values_list("pk", flat=True))
    embed(own[:ENCODED_AT_ONCE])
    if len(own) > ENCODED_AT_ONCE:
        async_task(embed, own[ENCODED_AT_ONCE:])
    return stars


@transaction.atomic
def remove_upload(user: User) -> None:
    one_writer()
    Starrer.objects.filter(source=Starrer.Source.UPLOADED, accounts__user=user).delete()
    Account.objects.filter(user=user, proof=Account.Proof.UPLOAD).delete()
