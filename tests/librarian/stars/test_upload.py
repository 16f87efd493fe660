"""An uploaded list is its uploader's alone."""

import pytest

from accounts import uploads
from accounts.models import Account
from catalog.models import FormerName, Repo, Star, Starrer
from catalog.uploads import match_uploads
from recommender.feedback import actions
from tests.fixtures.people import cards, make_person
from tests.librarian.stars.conftest import LIST, friend, upload
from unstarred_site.http.export import export


def described(user):
    return {row["full_name"]: row["description"] for row in user.client.get("/stars.json").json()}


def test_an_upload_changes_nothing_that_others_see_not_even_another_uploader(repos, client):
    Repo.objects.create(full_name="ada/bare")
    listed = list(Repo.objects.order_by("pk").values())
    ann = friend("ann", "repo,description\nada/kiln,Clay\nada/bare,Clay\njunegunn/fzf,Clay")
    bo = friend("bo", "ada/kiln\nada/bare")

    assert described(ann) == {"ada/kiln": "Clay", "ada/bare": "Clay", "junegunn/fzf": repos["fzf"].description}
    assert described(bo) == {"ada/kiln": "", "ada/bare": ""}
    assert list(Repo.objects.filter(listed=True).order_by("pk").values()) == listed
    assert cards(client.get("/search?q=clay")) == cards(bo.client.get("/stars?q=clay")) == []
    assert not Starrer.objects.public().exists()
    assert client.get(f"/api/v1/shelf/Uploaded list {ann.pk}").text == client.get("/api/v1/shelf/No such list").text


def test_the_export_holds_an_upload_and_deletion_takes_it(ann, repos):
    exported = export(ann)
    assert "ada/kiln" in [star["full_name"] for star in exported["stars"]]
    assert [each["language"] for each in exported["uploaded_details"]] == ["C", "Perl"]
    bo = friend("bo", LIST)

    ann.client.post("/account/delete", {"sure": "on"})
    bo.client.post("/stars/upload/delete")
    assert (Starrer.objects.count(), Star.objects.count(), Repo.objects.count()) == (0, 0, len(repos))
    assert "No stars here yet" in bo.client.get("/stars").text


def test_a_new_upload_replaces_the_last_and_keeps_its_feedback(ann, repos):
    FormerName.objects.create(name="old/skim", repo=repos["skim"])
    actions.give(ann, Repo.objects.get(language="C"), "saved")
    upload(ann.client, "user,repo,description\nann,ada/kiln,Glaze\nann,old/skim,\nann,skim-rs/skim,")
    assert described(ann) == {"ada/kiln": "Glaze", "skim-rs/skim": "Fuzzy finder"}
    assert (ann.feedback.count(), Repo.objects.filter(listed=False).count()) == (1, 1)


def test_stars_move_to_repos_that_are_listed_later(ann):
    kiln = Repo.objects.create(full_name="ada/kiln", description="From GitHub")
    bare = Repo.objects.create(full_name="ada/oldfinder")
    match_uploads()
    assert Star.objects.filter(repo__in=[kiln, bare], exact=True).count() == 2
    assert described(ann).items() >= {("ada/kiln", "From GitHub"), ("ada/oldfinder", "Fuzzy finder")}
    assert len(described(ann)) == Star.objects.count() == 4


def test_an_upload_makes_a_shelf(served):
    user = friend("ann", "repo,description\ndjango/django,\npallets/flask,Small\nada/kiln,Fires clay")
    shelf = user.client.get("/api/v1/me/shelf").json()
    assert shelf["stars_used"] >= 2 and "django/django" not in [pick["full_name"] for pick in shelf["results"]]
    assert {user.client.get(path).status_code for path in ("/", "/dossier", "/account")} == {200}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("my.txt", "ada/kiln\nkiln", "my.txt, line 2: repo &#x27;kiln&#x27; is not owner/name"),
        ("my.csv", "repo,date\na/b,01/02/2024", "ambiguous or impossible. Call the columns"),
        ("my.csv", "user,repo\nann,a/b\nbo,a/b", "the stars of 2 people"),
        ("my.csv.gz", "x", "be uploaded"),
        ("my.txt", "".join(f"a/{n}\n" for n in range(70_000)), "more than 20,000 repos"),
        ("my.txt", "a/b\n" * 250_001, "is larger than 1 MB"),
    ],
    ids=range(6),
)
def test_a_bad_upload_says_why_and_leaves_the_last_one(ann, monkeypatch, name, content, message):
    monkeypatch.setattr(uploads, "MAX_BYTES", 10**6)
    response = upload(ann.client, content, name)
    assert (response.status_code, Star.objects.count()) == (400, 4)
    assert message in response.text


def test_stars_that_are_synced_cannot_be_replaced_but_a_typed_login_can(repos):
    user = make_person("ann")
    assert "come from GitHub" in upload(user.client).text and not Star.objects.exists()
    Account.objects.update(proof=Account.Proof.NONE)
    upload(user.client)
    assert len(described(user)) == 4 and not user.starrer.stars.exists()
