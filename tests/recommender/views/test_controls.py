import pytest

from catalog.models import Repo
from recommender.feedback import feeds, preferences
from tests.fixtures.people import cards, make_person
from unstarred_site.http.export import export


def test_the_dial_and_filters_come_back_on_the_next_visit_and_the_feed_follows_them(client, somebody):
    plain = cards(somebody.client.get("/"))
    sent = {"view": "gems", "adventure": "75", "language": "Go", "topic": ""}

    assert somebody.client.post("/controls", sent).url == "/?view=gems&adventure=75&language=Go"

    page = somebody.client.get("/", follow=True)
    assert {repo.language for repo in Repo.objects.named(*cards(page))} == {"Go"}
    assert 'value="75"' in page.text
    assert "are remembered" in page.text
    client.get(f"/feed/{feeds.issue(somebody).token}.atom")
    assert set(somebody.feed_entries.values_list("repo__language", flat=True)) == {"Go"}
    assert export(somebody)["preferences"]["controls"] == {"adventure": "75", "language": "Go"}
    assert cards(somebody.client.post("/controls", {"clear": ""}, follow=True)) == plain


def test_a_link_filters_the_shelf_without_being_remembered(somebody):
    somebody.client.post("/controls", {"language": "Go"})

    assert "are remembered" not in somebody.client.get("/?topic=cli").text
    assert somebody.client.get("/?view=gems").url == "/?view=gems&language=Go"
    assert somebody.client.get("/u/test-reader").status_code == 200


@pytest.mark.django_db
def test_a_value_that_no_shelf_takes_is_neither_stored_nor_brought_back():
    user = make_person("test-reader")
    preferences.set_controls(user, {"size": "huge", "language": "Go"})

    assert user.client.post("/controls", {"adventure": "101"}).status_code == 400
    assert user.client.get("/").url == "/?language=Go"
