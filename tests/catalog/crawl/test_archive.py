import pytest

from catalog.crawl import archive
from catalog.github.errors import Unavailable
from tests.fixtures.github_world import watch_event

HOUR = "2026-09-06-7"


@pytest.fixture
def events(github):
    repo = github.repo("a/b")
    return [watch_event(github.person(f"reader-{number}"), repo) for number in range(1500)]


def test_the_most_active_come_first_and_scripts_not_at_all(github, settings, events):
    odd = [{"type": "PushEvent", "actor": {"id": 1, "login": "WatchEvent"}}, {"type": "WatchEvent", "actor": None}]
    lines = [events[0], *odd, ["WatchEvent"], *[events[1]] * 3, *[events[2]] * 51]
    settings.GITHUB_ARCHIVE_URLS = [github.archive("one", lines)]
    assert [person.login for person in archive.starrers_in(HOUR)] == ["reader-1", "reader-0"]


def test_a_missing_hour_is_sought_in_the_next_archive(github, settings, events):
    settings.GITHUB_ARCHIVE_URLS = [f"{github.url}/archives/missing", github.archive("two", events)]
    assert len(archive.starrers_in(HOUR)) == 1500


def test_a_redirect_to_a_mirror_is_followed(github, settings, events):
    github.fail("front", 302, headers={"Location": f"{github.archive('mirror', events)}/{HOUR}.json.gz"})
    settings.GITHUB_ARCHIVE_URLS = [f"{github.url}/archives/front"]
    assert len(archive.starrers_in(HOUR)) == 1500


def test_a_cut_off_file_gives_what_came_before_the_cut(github, settings, events):
    settings.GITHUB_ARCHIVE_URLS = [github.archive("one", events)]
    github.archives["one"] = github.archives["one"][: len(github.archives["one"]) // 2]
    assert 500 < len(archive.starrers_in(HOUR)) < 1000


def test_reading_stops_when_there_are_enough(github, settings, events, monkeypatch):
    monkeypatch.setattr(archive, "ENOUGH_STARS", 10)
    settings.GITHUB_ARCHIVE_URLS = [github.archive("one", events)]
    assert len(archive.starrers_in(HOUR)) == 10


def test_an_error_page_is_no_archive(github, settings):
    github.archives["one"] = b"<html>Down for maintenance</html>"
    settings.GITHUB_ARCHIVE_URLS = [f"{github.url}/archives/one"]
    with pytest.raises(Unavailable):
        archive.starrers_in(HOUR)
