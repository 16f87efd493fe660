from catalog.models import Repo
from librarian.search.parser import parse
from librarian.search.results import search
from recommender.feedback import actions
from tests.fixtures.people import cards


def test_where_no_repo_has_a_star_count_a_filter_on_it_is_set_aside_and_says_so(repos):
    Repo.objects.update(stargazers_count=None)

    results = search(parse("fuzzy finder in Rust over 1k stars"))

    assert (results.repos[0], results.query.only.min_stars) == (repos["skim"], None)
    assert results.notes[0] == "Star counts are not known here yet, so that filter did not count."
    assert search(parse("over 1k stars")).repos


def test_edited_filters_keep_the_sentence_in_the_box_without_parsing_it_again(client, repos):
    page = client.get("/search", {"typed": "fuzzy finder in Go", "text": "fuzzy finder", "max_stars": 9000})

    assert 'type="search" value="fuzzy finder in Go"' in page.text
    assert cards(page) == ["skim-rs/skim"]


def test_filters_that_cannot_run_come_back_to_be_corrected(client, repos):
    page = client.get("/search", {"text": "finder", "min_stars": 90, "max_stars": 10})

    assert page.status_code == 400
    assert all(each in page.text for each in ('name="text" value="finder"', 'name="min_stars" value="90"', '" open>'))


def test_more_results_go_on_from_the_last_and_say_where_they_end(client, repos):
    Repo.objects.bulk_create(Repo(full_name=f"maker/tool-{n}", description="A widget") for n in range(100))
    first, whole = (client.get("/search", {"q": "widget"} | more) for more in ({}, {"all": 1}))

    assert "all=1#more" in first.text
    assert cards(whole)[:24] == cards(first)
    assert whole.text.partition('id="more"')[0].count("<article") == 24
    assert "Those are the best 96." in whole.text
    assert "That is all of them." in client.get("/search", {"q": "fuzzy finder", "all": 1}).text


def test_a_search_for_what_is_muted_mentions_the_mute(client, repos, user):
    actions.mute(user, "topic", "vim")
    client.force_login(user)

    assert "You have muted the topic vim" in client.get("/search?topic=Vim").text
