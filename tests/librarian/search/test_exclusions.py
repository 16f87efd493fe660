import pytest
from django.urls import reverse
from playwright.sync_api import expect

from catalog.models import Repo
from catalog.subjects import mentions
from librarian.search.parser import parse
from librarian.search.query import Query
from librarian.search.results import search
from recommender.feedback.actions import MAX_SUBJECTS
from recommender.picks import Options, Visitor
from recommender.serving import current, shelves, space
from tests.fixtures.browser import sign_in


def test_a_subject_is_left_out_by_its_words_and_what_does_without_it_comes_first(repos):
    Repo.objects.create(full_name="a/plain", description="Terminal file manager with no previews")
    found = [str(repo) for repo in search(parse("terminal file manager without previews or async")).repos]
    assert found == ["a/plain", "gokcehan/lf", "sayanarijit/xplr", "kamiyaa/joshuto"]


def test_a_muted_subject_leaves_shelves_neighbours_and_search_even_under_other_words(served):
    if not current.served().snapshot.has_text:
        pytest.skip("The text model is not available.")
    subject, seed = "web frameworks", Repo.objects.named("django/django").get()
    plain, muting = Visitor(liked=(seed.pk,)), Visitor(liked=(seed.pk,), muted_subjects=frozenset([subject]))
    about = set(Repo.objects.filter(pk__in=current.served().snapshot.repos.id[current.served().subjects.rows(subject)]))
    saying_so = set(Repo.objects.filter(mentions(subject)))
    assert saying_so < about
    assert len(about) < Repo.objects.count() / 10

    for repos_for in (
        lambda visitor: [pick.repo for pick in shelves.shelf(visitor, Options(limit=50)).picks],
        lambda visitor: space.similar(seed, 50, visitor=visitor),
        lambda visitor: search(Query("build websites"), visitor, 50).repos,
    ):
        assert set(repos_for(plain)) & (about - saying_so)
        assert repos_for(muting) and not set(repos_for(muting)) & about


def test_one_press_mutes_what_a_search_left_out_and_the_saved_page_lifts_it(page, repos, user):
    sign_in(page, user)
    page.goto("/search?q=terminal+file+manager,+no+previews")
    page.get_by_role("button", name="Mute “previews” everywhere").click()
    expect(page.locator(".notice").first).to_contain_text("Muted everything about previews")
    page.goto("/search?q=terminal+file+manager")
    expect(page.locator(".card")).to_have_count(4)
    expect(page.get_by_text("subjects that you have muted")).to_be_visible()

    page.goto("/saved")
    page.get_by_label("Had enough of a subject?").fill("No fuzzy  finders")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Unmute subject previews").click()
    expect(page.locator("#mutes .chip")).to_have_text(["Unmute subject fuzzy finders ×"])


def test_a_muted_subject_has_words_and_there_is_a_limit_to_them(client, user):
    client.force_login(user)
    subjects = ["?!", "AI, crypto", *(f"subject {number}" for number in range(MAX_SUBJECTS + 1))]
    statuses = [client.post(reverse("feedback"), {"subject": subject}).status_code for subject in subjects]
    assert statuses == [400, 400, *[302] * MAX_SUBJECTS, 400]
    assert user.mutes.count() == MAX_SUBJECTS
