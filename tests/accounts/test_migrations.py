from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from accounts.models import Account
from catalog.models import Removal, Repo, Starrer

MENDING = ("accounts", "0003_mend_people")


def starrer(login, *names, source="github", **traits):
    person = Starrer.objects.create(source=source, login=login, **traits)
    for name in names:
        person.stars.create(repo=Repo.objects.get(full_name=name), exact=False)
    return person


def test_people_whom_the_first_release_stored_wrongly_are_mended(db):
    for number, name in enumerate(["a/common", "a/sensitive"]):
        Repo.objects.create(full_name=name, github_id=number)
    operator = User.objects.create_superuser("operator@localhost")
    operator.social_auth.create(provider="github", uid="7")
    Account.objects.create(user=operator, starrer=starrer("hermit", "a/common", "a/sensitive", private=True))
    Account.objects.create(user=User.objects.create_superuser("second"), starrer=starrer("typed"), proof="none")
    starrer("hermit", source="imported"), starrer("Alice", github_id=8), starrer("bystander", "a/common")
    Removal.objects.create(login="alice, bobby")

    connection.cursor().execute("CREATE VIEW catalog_errand AS TABLE catalog_crawltask")  # Its name at the time.
    loader = MigrationLoader(connection)
    for operation in loader.get_migration(*MENDING).operations:
        operation.code(loader.project_state(MENDING).apps, None)

    assert [each.login for each in Starrer.objects.real_corpus()] == ["bystander"]
    assert [repo.full_name for repo in Repo.objects.showable()] == ["a/common"]
    assert Removal.objects.covering("renamed", 8).exists() and Removal.objects.covering("bobby").exists()
    operator.refresh_from_db()
    assert (operator.username, operator.is_staff, operator.is_superuser) == ("github:7", False, False)
