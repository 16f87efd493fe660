import pytest
from django.contrib.auth.models import AnonymousUser

from catalog.errors import Refusal
from catalog.models import BlockedOwner, Repo
from recommender.feedback import reports
from recommender.models import Report
from tests.fixtures.people import cards

REPORTS = "/admin/recommender/report/"


def act(admin_client, path, action, rows):
    assert admin_client.post(path, {"action": action, "_selected_action": [row.pk for row in rows]}).status_code == 302


def test_a_reported_repo_leaves_every_page_as_soon_as_it_is_blocked(client, admin_client, served):
    name = cards(client.get("/u/sample-001"))[0]
    assert client.post(f"/r/{name}", {"reason": "dull"}).status_code == 400
    for _ in range(2):
        assert "will see your report" in client.post(f"/r/{name}", {"reason": "spam", "note": "<b>"}, follow=True).text
    assert "&lt;b&gt;" in admin_client.get(REPORTS).text

    act(admin_client, REPORTS, "block_repos", Report.objects.all())

    assert Report.objects.get().closed
    assert name not in cards(client.get("/u/sample-001"))
    assert client.get(f"/r/{name}").status_code == 404
    act(admin_client, "/admin/catalog/repo/", "unblock", Repo.objects.named(name))
    assert name in cards(client.get("/u/sample-001"))


def test_a_blocked_owners_repos_stay_away_even_those_that_come_later(client, admin_client, served):
    repo = Repo.objects.named(cards(client.get("/u/sample-001"))[0]).get()
    reports.report(AnonymousUser(), repo, "malware")

    act(admin_client, REPORTS, "block_owners", Report.objects.all())
    Repo.objects.create(full_name=f"{repo.owner.upper()}/later")

    assert repo.full_name not in cards(client.get("/u/sample-001"))
    assert not Repo.objects.showable().filter(owner=repo.owner).exists()
    BlockedOwner.objects.all().delete()
    assert Repo.objects.showable().named(f"{repo.owner}/later").exists()


def test_an_owner_typed_in_any_case_is_blocked_once(admin_client):
    Repo.objects.create(full_name="sPam/x")
    for name in ("SPAM", "Spam", "spam/x"):
        admin_client.post("/admin/catalog/blockedowner/add/", {"name": name})

    assert [owner.name for owner in BlockedOwner.objects.all()] == ["spam"]
    assert not Repo.objects.showable().exists()


def test_open_reports_are_bounded(admin_user, monkeypatch):
    monkeypatch.setattr(reports, "MAX_OPEN_ANONYMOUS", 1)
    repo = Repo.objects.create(full_name="a/b")
    reports.report(AnonymousUser(), repo, "spam")

    with pytest.raises(Refusal, match="Sign in"):
        reports.report(AnonymousUser(), repo, "abuse")

    reports.report(admin_user, repo, "abuse")
    assert Report.objects.count() == 2


def test_one_address_has_only_so_many_anonymous_reports(admin_user):
    repo = Repo.objects.create(full_name="a/b")
    for number in range(reports.ANONYMOUS_PER_HOUR):
        reports.report(AnonymousUser(), repo, "spam", str(number), "192.0.2.1")

    with pytest.raises(reports.TooMany, match="5 reports this hour"):
        reports.report(AnonymousUser(), repo, "abuse", client_ip="192.0.2.1")

    reports.report(AnonymousUser(), repo, "abuse", client_ip="192.0.2.2")
    reports.report(admin_user, repo, "abuse", client_ip="192.0.2.1")
    assert Report.objects.count() == 5 + 2


def test_the_page_counts_reports_by_address(db, client, monkeypatch):
    monkeypatch.setattr(reports, "ANONYMOUS_PER_HOUR", 1)
    url = Repo.objects.create(full_name="a/b").get_absolute_url()
    sent = [client.post(url, {"reason": "spam", "note": note}).status_code for note in ("one", "two")]
    assert sent == [302, 429]
