import pytest

from catalog.models import Repo, Starrer
from catalog.sample.interests import INTERESTS
from recommender.feedback import actions
from recommender.feedback.visitors import visitor_of
from recommender.models import Snapshot
from recommender.picks import Options, View, Visitor
from recommender.serving import shelves
from recommender.serving.interests import interests
from tests.fixtures.people import cards, make_person


def names(shelf):
    return [pick.repo.full_name for pick in shelf.picks]


def test_a_public_page_is_exactly_the_default_shelf_and_ignores_feedback(client, somebody):
    expected = names(shelves.shelf(Visitor(somebody.starrer)))
    somebody.client.post("/feedback", {"do": f"dismissed:{expected[0]}"})
    somebody.client.post("/feedback", {"do": f"saved:{expected[1]}"})

    for viewer in (client, somebody.client):
        page = viewer.get("/u/Test-Reader")
        assert cards(page) == expected
        assert "aria-pressed" not in page.text
    assert "Picked from 24 public stars" in page.text
    assert not somebody.impressions.exists()


def test_the_address_chooses_view_adventure_and_page(client, somebody):
    for query, options in [
        ("view=gems", Options(view=View.GEMS)),
        ("adventure=0", Options(adventure=0)),
        ("adventure=100&page=2", Options(adventure=1, offset=24)),
    ]:
        assert cards(client.get(f"/u/test-reader?{query}")) == names(shelves.shelf(Visitor(somebody.starrer), options))


def test_a_filter_fills_the_page_and_pages_do_not_overlap(somebody):
    first, second = (cards(somebody.client.get(f"/?language=Go{more}")) for more in ("", "&page=2"))

    assert len(first) == 24
    assert second
    assert not set(first) & set(second)
    assert {repo.language for repo in Repo.objects.named(*first, *second)} == {"Go"}
    assert cards(somebody.client.get("/?language=golang")) == first
    assert "clear them all" in somebody.client.get("/?language=Go&topic=django").text


def test_addresses_lose_their_empty_and_default_values_and_refuse_bad_ones(client, served):
    page = client.get("/u/sample-001?view=for-you&language=&adventure=50&topic=cli")
    assert page.url == "/u/sample-001?topic=cli"

    for query in ["page=0", "page=22", "view=best", "adventure=101", "size=huge", "topic=%00", "language=" + "x" * 101]:
        page = client.get(f"/u/sample-001?{query}")
        assert page.status_code == 400
        assert f"{query.partition('=')[0]}: " in page.text


def test_the_login_form_leads_to_the_shelf_or_says_why_not(client, somebody):
    assert client.get("/u?login=@TEST-READER").url == "/u/test-reader"

    Starrer.objects.filter(pk=somebody.starrer.pk).update(private=True)
    page = client.get("/u/test-reader")
    assert page.status_code >= 400
    assert "data-repo" not in page.text
    assert 'name="login"' in page.text


def test_picks_in_the_address_make_a_shelf(client, served):
    page = client.get("/?repo=Django/Django&repo=no/such&into=rust")

    chosen = [repo.full_name for repo in INTERESTS["rust"].repos[:6]] + ["django/django"]
    *seeds, liked = (Repo.objects.named(name).get().pk for name in chosen)
    assert cards(page) == names(shelves.shelf(Visitor(liked=(liked,), seeds=tuple(seeds))))
    assert "Picked from 1 repo and 1 interest." in page.text
    assert "<strong>no/such</strong> is not in this catalogue" in page.text
    assert client.get("/", {"repo": [f"a/{n}" for n in range(31)]}).status_code == 400
    assert client.get("/?repo=a%00b").status_code == 400


def test_somebody_without_stars_can_keep_their_picks(served):
    newcomer = make_person("test-newcomer")
    assert "No stars to go on yet" in newcomer.client.get("/").text
    preview = cards(newcomer.client.get("/?into=react"))

    assert cards(newcomer.client.post("/feedback/start", {"into": "react"}, follow=True)) == preview
    assert not newcomer.feedback.exists()
    assert 'value="react"' in newcomer.client.get("/saved").text
    newcomer.client.post("/feedback/interest", {"interest": "react"})
    assert "No stars to go on yet" in newcomer.client.get("/").text


def test_the_home_page_offers_interests_and_one_is_never_taken_for_likes(client, served):
    assert 'href="/?into=python-web"' in client.get("/").text

    page = client.get("/?into=python-web")

    assert "you liked" not in page.text
    assert "you starred" not in page.text
    assert set(cards(page)) & {repo.full_name for repo in INTERESTS["python-web"].repos[:6]}


def test_what_stays_off_their_own_shelf_stays_off_a_picked_one_which_has_buttons(client, somebody):
    address = "/?repo=django/django"
    starred = set(somebody.starrer.stars.values_list("repo__full_name", flat=True))
    assert starred & set(cards(client.get(address)))
    owned, muted, tagged, *_ = (Repo.objects.named(name).get() for name in cards(somebody.client.get(address)))
    Starrer.objects.filter(pk=somebody.starrer.pk).update(login=owned.owner)
    actions.mute(somebody, "owner", muted.owner)
    actions.mute(somebody, "topic", tagged.topics[0])

    page = somebody.client.get(address)

    assert not set(cards(page)) & {*starred, str(owned), str(muted), str(tagged)}
    assert "aria-pressed" in page.text
    assert "You have muted the topic" in somebody.client.get("/", {"topic": tagged.topics[0]}).text


def test_adding_or_removing_a_pick_keeps_the_view_and_filters(client, served):
    page = client.get("/?repo=django/django&into=rust&view=gems&language=Go").text

    assert '"/?into=rust&amp;view=gems&amp;language=Go"' in page
    assert 'into=editors&amp;view=gems&amp;language=Go"' in page
    assert '<input type="hidden" name="language" value="Go">' in page
    added = client.get("/suggest?into=rust&view=gems&language=Go&add=django/django")
    assert added.url == "/?into=rust&repo=django%2Fdjango&view=gems&language=Go"
    assert client.get("/", headers={"HX-Request": "true"})["HX-Redirect"] == "/"


def test_feedback_on_a_later_page_brings_back_nothing_from_the_earlier_ones(somebody):
    first, second = (cards(somebody.client.get(address)) for address in ("/", "/?page=2"))
    for name in second[:3]:
        somebody.client.post("/feedback", {"do": f"liked:{name}"})

    second, third = (cards(somebody.client.get(f"/?page={number}")) for number in (2, 3))

    assert len({*first, *second, *third}) == 72


def test_interests_divide_the_stars_and_outlast_feedback(somebody):
    found = interests(visitor_of(somebody))
    stars = set(somebody.starrer.stars.values_list("repo", flat=True))
    assert sorted(repo for each in found for repo in each.repo_ids) == sorted(stars)
    django = Repo.objects.named("django/django").get()
    (python,) = [each for each in found if django.pk in each.repo_ids]
    assert "python" in python.name

    picks = cards(somebody.client.get(f"/?interest={python.slug}"))
    assert [repo.language for repo in Repo.objects.named(*picks[:5])].count("Python") >= 4

    somebody.client.post("/feedback", {"do": f"liked:{picks[0]}"})
    somebody.client.post("/feedback", {"do": "ignored:django/django"})
    after = interests(visitor_of(somebody))
    assert [each.slug for each in after] == [each.slug for each in found]
    liked = Repo.objects.named(picks[0]).get()
    assert set(after[found.index(python)].repo_ids) == {*python.repo_ids, liked.pk} - {django.pk}
    unknown = somebody.client.get("/?interest=gone")
    assert (unknown.status_code, python.name in unknown.text) == (404, True)


def test_pages_admit_to_the_sample_and_to_missing_text_vectors(client, served):
    for has_text in (True, False):
        Snapshot.objects.update(has_text=has_text)
        page = client.get("/u/sample-001").text
        assert "This is a sample" in page
        assert ("The text model is not available" in page) != has_text
    assert "import_stars" in client.get("/about").text


@pytest.mark.django_db
def test_a_site_without_a_model_says_that_it_is_waiting(client):
    Starrer.objects.create(source="imported", login="test-reader")
    Repo.objects.create(full_name="a/b")

    for path, status in [("/", 200), ("/u/test-reader", 503), ("/r/a/b", 503)]:
        page = client.get(path)
        assert (page.status_code, "The shelves are being stocked" in page.text) == (status, True)
    assert "HX-Refresh" not in client.get("/waiting")
    assert client.get("/about").status_code == 200


def test_a_repo_page_has_both_kinds_of_neighbours_and_none_that_was_dismissed(client, somebody):
    page = client.get("/r/DJANGO/django")
    assert "Starred by the same people" in page.text
    assert "Does a similar thing" in page.text
    neighbour = cards(page)[0]

    somebody.client.post("/feedback", {"do": f"dismissed:{neighbour}"})

    assert neighbour not in cards(somebody.client.get("/r/django/django"))
    assert neighbour in cards(client.get("/?repo=django/django"))
    assert neighbour not in cards(somebody.client.get("/?repo=django/django"))
    other = Repo.objects.named(cards(somebody.client.get("/r/django/django"))[0]).get()
    actions.mute(somebody, "topic", other.topics[0])
    assert other.full_name not in cards(somebody.client.get("/r/django/django"))
    assert client.get("/r/no/such").status_code == 404
    assert client.get("/waiting")["HX-Refresh"] == "true"
