import csv
import io
import json

import pytest
from django.core.serializers.json import DjangoJSONEncoder
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from catalog.models import Repo
from recommender import downloads
from recommender.feedback import actions, feeds, reports
from tests.fixtures.people import make_person
from unstarred_site.http.export import export

awkward = st.lists(st.sampled_from([*"=+-@\t\r\n \"',;\\*_`[]()<>!&#|~中a", "&amp;", "<b>", "javascript:"])).map(
    "".join
)


def row(description):
    return dict.fromkeys(downloads.COLUMNS, "") | {"full_name": "a/__b__", "url": "/a/b", "description": description}


@settings(derandomize=True, deadline=None)
@given(awkward)
@example(" =1+1")
def test_a_csv_cell_keeps_its_text_and_is_never_a_formula(text):
    (read,) = csv.DictReader(io.StringIO(downloads.as_csv([row(text)]), newline=""))

    assert read["description"] in (text, f"'{text}")
    assert not read["description"].lstrip().startswith(("=", "+", "-", "@"))


@settings(derandomize=True, deadline=None)
@given(awkward)
@example("![x](javascript:alert(1)) <script>")
def test_markdown_shows_any_description_as_it_was_written(text):
    *_, line = (
        token
        for token in MarkdownIt().enable("strikethrough").parse(downloads.as_markdown([row(text)], "Saved"))
        if token.children
    )

    assert [child.type for child in line.children if child.type != "text"] == ["link_open", "link_close"]
    assert "".join(child.content for child in line.children) == " ".join(["a/__b__", *text.split()])


@pytest.mark.django_db
def test_saved_repos_download_in_three_formats_newest_first():
    user = make_person("test-reader")
    for name in ("a/old", "a/new"):
        repo = Repo.objects.create(full_name=name, description="终端", topics=["cli", "tui"], stargazers_count=0)
        actions.give(user, repo, "saved")
    actions.give(user, Repo.objects.create(full_name="a/liked"), "liked")

    as_json = user.client.get("/saved.json").json()
    as_csv = list(csv.DictReader(io.StringIO(user.client.get("/saved.csv").content.decode("utf-8-sig"))))

    assert [each["full_name"] for each in as_json] == ["a/new", "a/old"]
    assert as_csv[0] == as_json[0] | {"topics": "cli tui", "stargazers_count": "0"}
    assert f"- [a/new]({as_json[0]['url']}) 终端\n" in user.client.get("/saved.md").text


def test_the_account_export_has_all_of_it_except_the_feeds_token(somebody):
    somebody.client.get("/")
    repo = Repo.objects.named("django/django").get()
    actions.give(somebody, repo, "saved")
    actions.mute(somebody, "topic", "Vim")
    reports.report(somebody, repo, "spam", "A note")
    feed = feeds.issue(somebody)
    feeds.entries(somebody)

    data = export(somebody)

    assert [(each["kind"], each["full_name"]) for each in data["feedback"]] == [("saved", "django/django")]
    assert data["mutes"] == [{"kind": "topic", "name": "vim"}]
    assert data["reports"][0]["note"] == "A note"
    assert (len(data["impressions"]), len(data["feed"]["entries"])) == (24, 10)
    assert feed.token not in json.dumps(data, cls=DjangoJSONEncoder)


@pytest.mark.django_db
@pytest.mark.parametrize(("first", "last"), [("saved", "dismissed"), ("dismissed", "saved"), ("liked", "ignored")])
def test_feedback_that_later_feedback_contradicts_is_on_no_list_until_that_is_undone(first, last):
    user, repo = make_person("test-reader"), Repo.objects.create(full_name="maker/tool")
    for kind in (first, last):
        actions.give(user, repo, kind)

    assert [kind for kind in (first, last) if "maker/tool" in user.client.get(f"/saved/{kind}").text] == [last]
    assert bool(user.client.get("/saved.json").json()) == (last == "saved")
    assert [[each["kind"] for each in export(user)[key]] for key in ("feedback", "overridden_feedback")] == [
        [last],
        [first],
    ]
    actions.withdraw(user, repo, last)
    assert "maker/tool" in user.client.get(f"/saved/{first}").text


@pytest.mark.django_db
def test_a_saved_repo_that_has_gone_is_listed_as_gone_and_can_be_removed():
    user = make_person("test-reader")
    actions.give(user, Repo.objects.create(full_name="maker/tool", gone=True), "saved")

    page = user.client.get("/saved").text

    assert "Gone from GitHub" in page
    assert 'name="undo" value="saved:maker/tool"' in page
    assert (
        "Gone from"
        not in user.client.post(
            "/feedback", {"undo": "saved:maker/tool"}, headers={"Referer": "/saved"}, follow=True
        ).text
    )
