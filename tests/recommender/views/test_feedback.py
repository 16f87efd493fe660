import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog.errors import Refusal
from catalog.models import Repo
from recommender.feedback import actions
from recommender.feedback.visitors import visitor_of
from recommender.models import Feedback
from tests.fixtures.people import cards, make_person


def test_each_kind_of_feedback_changes_the_shelf_at_once_and_its_undo_restores_it(somebody):
    before = cards(somebody.client.get("/"))
    first = Repo.objects.named(before[0]).get()
    entries = [f"{kind}:{first}" for kind in ("saved", "liked", "dismissed")]

    for entry in [*entries, f"owner:{first.owner.upper()}", f"topic:{first.topics[0]}", "ignored:django/django"]:
        somebody.client.post("/feedback", {"do": entry})
        during = cards(somebody.client.get("/"))
        assert during != before
        assert first.full_name not in during or entry.startswith("ignored")
        somebody.client.post("/feedback", {"undo": entry})
        assert cards(somebody.client.get("/")) == before


@pytest.mark.django_db
def test_the_latest_feedback_holds_and_undoing_it_brings_back_what_held_before():
    user = make_person("test-reader")
    repos = [Repo.objects.create(full_name=f"a/{n}") for n in range(3)]

    @settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.tuples(st.sampled_from(repos), st.sampled_from(Feedback.Kind.values)), unique=True))
    def check(entries):
        states = []
        for repo, kind in entries:
            states.append(visitor_of(user))
            actions.give(user, repo, kind)
            now = visitor_of(user)
            assert (now.liked[-1:] == (repo.pk,)) == (kind in ("saved", "liked"))
            assert (repo.pk in now.dismissed) == (kind == "dismissed")
        for repo, kind in reversed(entries):
            actions.withdraw(user, repo, kind)
            assert visitor_of(user) == states.pop()

    check()


@pytest.mark.django_db
def test_bad_feedback_is_refused_and_changes_nothing(client):
    user = make_person("test-reader")
    Repo.objects.create(full_name="a/b")
    Repo.objects.create(full_name="somebodys/private-star", listed=False)

    for data, status in [
        ({}, 400),
        ({"do": "loved:a/b"}, 400),
        ({"do": "saved:a/b", "undo": "saved:a/b"}, 400),
        ({"do": "topic:" + "x" * 201}, 400),
        ({"do": "topic:" + "İ" * 200}, 400),
        ({"do": "topic:a\0"}, 400),
        ({"do": "saved:no/such"}, 404),
        ({"do": "saved:somebodys/private-star"}, 404),
    ]:
        assert user.client.post("/feedback", data).status_code == status, data
    assert user.client.get("/feedback?do=saved:a/b").status_code == 405
    assert client.post("/feedback", {"do": "saved:a/b"}).url.startswith("/sign-in")
    assert not Feedback.objects.exists()
    assert not user.mutes.exists()


@pytest.mark.django_db
def test_feedback_returns_to_our_own_pages_only():
    user = make_person("test-reader")
    for referer, back in [("http://testserver/saved", "http://testserver/saved"), ("http://elsewhere.invalid/", "/")]:
        assert user.client.post("/feedback", {"do": "topic:vim"}, headers={"Referer": referer}).url == back


@pytest.mark.django_db
def test_past_the_limit_feedback_is_refused_and_the_others_stay(monkeypatch):
    monkeypatch.setattr(actions, "MAX_FEEDBACK_ROWS", 1)
    user, repo = make_person("test-reader"), Repo.objects.create(full_name="a/b")
    actions.give(user, repo, "saved")

    with pytest.raises(Refusal, match="limit"):
        actions.give(user, repo, "liked")

    actions.give(user, repo, "saved")
    assert list(user.feedback.values_list("kind", flat=True)) == ["saved"]


def test_nobody_reaches_another_persons_data(client, somebody, outsider):
    untouched = cards(outsider.client.get("/"))
    secret = cards(somebody.client.get("/"))[0]
    for entry in [f"saved:{secret}", f"liked:{secret}", "topic:a-secret", f"dismissed:{untouched[0]}"]:
        somebody.client.post("/feedback", {"do": entry})
    somebody.client.post("/feed")
    before = visitor_of(somebody)

    for path in ["/saved", "/saved/liked", "/saved/dismissed", "/saved.csv", "/saved.json", "/saved.md"]:
        theirs = outsider.client.get(path).text
        assert not any(each in theirs for each in (secret, "a-secret", untouched[0], somebody.feed.token))
        assert client.get(path).status_code == 302
        assert "no-store" in somebody.client.get(path)["Cache-Control"]
    assert cards(outsider.client.get("/")) == untouched
    outsider.client.post("/feedback", {"undo": f"saved:{secret}"})
    outsider.client.post("/feedback", {"undo": "topic:a-secret"})
    outsider.client.post("/feed", {"revoke": ""})
    assert visitor_of(somebody) == before
    assert client.get(f"/feed/{somebody.feed.token}.atom").status_code == 200


@pytest.mark.django_db
def test_repeated_feedback_holds_again():
    user, repo = make_person("test-reader"), Repo.objects.create(full_name="a/b")
    for kind in ("dismissed", "saved", "dismissed"):
        actions.give(user, repo, kind)
    assert (visitor_of(user).liked, visitor_of(user).dismissed) == ((), (repo.pk,))
