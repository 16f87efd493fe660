"""What people have taken back, which a restore must not hand out again: accounts, stars and public shelves.

It waits in a table that a restore leaves alone, so that it is applied even if the restore is killed halfway.
"""

from itertools import chain

from django.contrib.auth.models import User
from django.core import serializers
from django.db import connection, transaction

from accounts import deletion
from accounts.models import Account
from catalog.github import starrers
from catalog.jobs.locks import lock
from catalog.models import Removal, Starrer
from recommender import serving
from recommender.models import Snapshot
from recommender.picks import NoModel
from recommender.versions import registry
from unstarred_site.models import Deletion, hashed

TABLE = "unstarred_withdrawals"


def set_aside() -> None:
    private = Starrer.objects.filter(private=True, github_id__isnull=False)
    rows = serializers.serialize("json", chain(Deletion.objects.all(), Removal.objects.all(), private))
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TABLE {TABLE} AS SELECT %s::text AS rows", [rows])


def apply() -> None:
    """Does nothing unless a restore has set some aside."""
    if not _are_waiting():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        lock(TABLE)
        if not _are_waiting():
            return
        cursor.execute(f"SELECT rows FROM {TABLE}")
        rows = [each.object for each in serializers.deserialize("json", cursor.fetchone()[0], ignorenonexistent=True)]
        people = Starrer.objects.public().count()
        _delete([row for row in rows if isinstance(row, Deletion)])
        _remove([row for row in rows if isinstance(row, Removal)])
        private = [row.github_id for row in rows if isinstance(row, Starrer)]
        for starrer in Starrer.objects.public().filter(github_id__in=private):
            starrers.set_private(starrer, True)
        if Starrer.objects.public().count() != people:
            _renew_snapshot()
        cursor.execute(f"DROP TABLE {TABLE}")
    registry.keep_only_served()


def _are_waiting() -> bool:
    return TABLE in connection.introspection.table_names()


def _delete(deletions: list[Deletion]) -> None:
    """One that the backup knows of is left alone: whoever has that name in it has come back since."""
    known = set(Deletion.objects.values_list("pk", flat=True))
    new = [deletion for deletion in deletions if deletion.pk not in known]
    usernames = {deletion.username for deletion in new}
    for user in User.objects.all():
        if hashed(user.username) in usernames:
            Account.objects.filter(user=user).update(sealed_tokens="")  # GitHub was told at the time.
            deletion.delete_account(user, keep_out=False)
    ids, logins = {deletion.github_id for deletion in new}, {deletion.login for deletion in new}
    for starrer in Starrer.objects.exclude(source=Starrer.Source.SAMPLE):  # The backup may be older than the account.
        if hashed(starrer.github_id) in ids if starrer.github_id else hashed(starrer.login) in logins:
            Starrer.objects.copies_of(starrer.login).delete()
    Deletion.objects.exclude(pk__in=known).delete()  # The above has recorded them a second time.
    Deletion.objects.bulk_create(new)


def _remove(removals: list[Removal]) -> None:
    for removal in removals:
        if not Removal.objects.covering(removal.login, removal.github_id).exists():
            if removal.github_id and (starrer := Starrer.objects.filter(github_id=removal.github_id).first()):
                Starrer.objects.copies_of(starrer.login).delete()  # They may have had another login then.
            entry = starrers.remove(removal.login)
            Removal.objects.filter(pk=entry.pk).update(github_id=removal.github_id or entry.github_id)


def _renew_snapshot() -> None:
    try:
        serving.current.renew()
    except NoModel:
        registry.discard(Snapshot.objects.all())
