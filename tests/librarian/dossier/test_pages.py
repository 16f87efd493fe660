import re

from django.contrib.auth.models import AnonymousUser

from catalog.models import Repo, Starrer
from librarian.dossier.words import grounding
from recommender.feedback import actions
from tests.fixtures.claude_replies import Reply
from tests.fixtures.people import cards, make_person
from tests.recommender.views.test_budgets import overspent

PUBLIC = "/u/test-reader/dossier"


def on_the_map(response, kind):
    assert response.status_code == 200
    return re.findall(rf'aria-label="([^"]+), {kind}"', response.text)


def test_the_map_holds_their_stars_and_the_picks_of_their_shelf(somebody):
    response = somebody.client.get("/dossier")

    assert set(on_the_map(response, "starred")) == set(somebody.starrer.stars.values_list("repo__full_name", flat=True))
    assert on_the_map(response, "a pick") == cards(somebody.client.get("/"))
    assert "no-store" in response["Cache-Control"] and "style=" not in response.text


def test_a_public_dossier_has_no_feedback_no_portrait_and_no_paid_call(somebody, client, claude):
    before = client.get(PUBLIC)
    pick = on_the_map(before, "a pick")[0]
    actions.give(somebody, Repo.objects.named(pick).get(), "dismissed")
    actions.give(somebody, Repo.objects.named("django/django").get(), "ignored")
    claude.play(Reply("You are a secretive sort."))
    somebody.client.post("/dossier/portrait")

    own = somebody.client.get("/dossier")
    assert "secretive" in own.text and not {pick, "django/django"} & set(on_the_map(own, "(?:a pick|starred)"))
    for after in client.get(PUBLIC), somebody.client.get(PUBLIC):
        assert (
            after.context["facts"] == before.context["facts"]
            and after.context["taste_map"] == before.context["taste_map"]
        )
        assert "secretive" not in after.text and "/dossier/portrait" not in after.text
    assert len(claude.requests) == 1


def test_shelf_and_dossier_lead_to_each_other(somebody, client):
    assert f'href="{PUBLIC}"' in client.get("/u/test-reader").text
    onward = re.findall(r'class="onward" href="([^"]+)"', client.get(PUBLIC).text)
    assert len(onward) > 1 and all(client.get(path).context["interest"] for path in onward)


def test_a_private_person_has_a_dossier_for_themselves_alone(somebody, client):
    Starrer.objects.filter(pk=somebody.starrer.pk).update(private=True)
    somebody.account.proof = next(proof for proof in somebody.account.Proof if proof != somebody.account.Proof.NONE)
    somebody.account.save()

    assert client.get(PUBLIC).status_code == 404
    assert on_the_map(own := somebody.client.get("/dossier"), "starred") and PUBLIC not in own.text


def test_somebody_signed_out_is_asked_to_sign_in(client, db):
    assert client.get("/dossier").url.startswith("/sign-in")
    assert client.post("/dossier/portrait").url.startswith("/sign-in")
    assert client.get("/u/-/dossier").status_code == 400
    assert grounding(AnonymousUser()) == ""


def test_with_few_stars_or_none_the_page_says_what_is_missing_and_nothing_is_paid(served, claude, admin_client):
    few, none = make_person("few", "rust", stars=1), make_person("none")
    page = few.client.post("/dossier/portrait", follow=True)

    assert len(on_the_map(page, "starred")) == 1
    assert "No interests stand apart yet" in page.text and "Too few stars have exact dates" in page.text
    assert "Star a few repos on GitHub" in none.client.post("/dossier/portrait", follow=True).text
    assert "Connect your GitHub stars" in admin_client.post("/dossier/portrait", follow=True).text
    assert not claude.requests


def test_without_a_model_the_charts_are_still_drawn(starring, client):
    starring([("<i>Go</i>", 7, 9 * day) for day in range(30)])
    page = client.get("/u/somebody/dossier").text

    assert "need a trained model" in page and 'class="timeline"' in page
    assert "&lt;i&gt;Go" in page and "<i>Go" not in page


def test_dossiers_keep_to_their_query_budgets(rounded_person, client):
    assert overspent(client, {PUBLIC: 27}) | overspent(rounded_person.client, {"/dossier": 36}) == {}
