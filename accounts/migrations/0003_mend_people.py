"""Brings what was stored earlier in line with today's rules on people and private stars."""

import re

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Exists, OuterRef

LOGIN = re.compile(r"[a-z0-9][a-z0-9_-]{0,38}")


def claim_logins(apps: Apps, schema_editor: object) -> None:
    accounts, people = apps.get_model("accounts", "Account").objects, apps.get_model("catalog", "Starrer").objects
    people.filter(pk__in=accounts.exclude(proof="none").values("starrer")).update(claimed=True)
    # Typing a login enrolled it. Those whom the crawl has visited have an errand, and were enrolled by that.
    typed = people.filter(pk__in=accounts.values("starrer"), source="github", claimed=False)
    typed.exclude(errand__kind="own-repos").update(enrolled=False)  # type: ignore[misc]


def part_github_accounts_from_admins(apps: Apps, schema_editor: object) -> None:
    """The operator's shelf and feedback stay with the GitHub account, and the next link makes a new operator."""
    links = apps.get_model("social_django", "UserSocialAuth").objects
    for link in links.exclude(user__username__startswith="github:"):
        if link.user.username == "operator@localhost":
            link.user.username, link.user.is_staff, link.user.is_superuser = f"github:{link.uid}", False, False
            link.user.save()
        else:
            link.delete()


def remove_listed_logins(apps: Apps, schema_editor: object) -> None:
    """An entry such as `alice, bobby` removed nobody."""
    removals, people = apps.get_model("catalog", "Removal").objects, apps.get_model("catalog", "Starrer").objects
    for entry in removals.filter(login__regex="[,;]"):
        logins = re.findall(r"[^\s,;@]+", entry.login)
        for login in logins if all(map(LOGIN.fullmatch, logins)) else ():
            copies = people.filter(login__iexact=login, claimed=False).exclude(source="sample")
            github_id = copies.exclude(github_id=None).values_list("github_id", flat=True).first()
            removals.get_or_create(login=login, defaults={"github_id": github_id})
            copies.delete()
            people.filter(login__iexact=login, claimed=True).update(private=True)


def unlist_private_stars(apps: Apps, schema_editor: object) -> None:
    """A search for a private person's topics listed their stars. One that is seen in public again is listed again."""
    stars = apps.get_model("catalog", "Star").objects.filter(repo=OuterRef("pk"))
    private = stars.filter(starrer__private=True, starrer__claimed=True)
    apps.get_model("catalog", "Repo").objects.filter(
        Exists(private),
        ~Exists(stars.filter(starrer__private=False)),
        listed=True,
        imported=False,
        github_id__isnull=False,
    ).update(listed=False)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_account_checked_at"),
        ("catalog", "0010_starrer_claimed"),
        ("social_django", "0016_alter_usersocialauth_extra_data"),
    ]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (claim_logins, part_github_accounts_from_admins, remove_listed_logins, unlist_private_stars)
    ]
