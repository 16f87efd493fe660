from catalog.models import Repo
from tests.fixtures.claude_replies import Reply

OWN, PUBLIC = "/api/v1/me/dossier", "/api/v1/dossier/test-reader"
WORDS = "You keep one foot in Rust and the other on the web."


def test_a_portrait_is_paid_for_once_on_a_post_and_shown_only_to_its_subject(
    client, somebody, outsider, api_of, claude
):
    api, other = api_of(somebody), api_of(outsider)
    claude.play(Reply(WORDS))
    assert api.get(OWN).json()["portrait"]["awaited"]
    assert not claude.requests

    written = api.post(OWN).json()
    assert (written["portrait"]["text"], written["portrait"]["by_claude"]) == (WORDS, True)
    assert written == api.post(OWN).json() == api.get(OWN).json()
    assert len(claude.requests) == 1

    assert WORDS not in other.get(OWN).text
    for caller in (client, other, api):
        assert caller.get(PUBLIC).json() == {"facts": written["facts"]}


def test_somebody_without_stars_has_an_empty_dossier(admin_user, api_of):
    dossier = api_of(admin_user).get(OWN).json()
    assert (dossier["facts"]["stars"], dossier["portrait"]) == (0, None)


def test_the_facts_have_the_keys_of_version_one_in_replies_and_in_the_schema(client, somebody):
    Repo.objects.update(stargazers_count=50_000)
    facts = client.get(PUBLIC).json()["facts"]
    assert (facts["reach"]["verdict"], facts["craft"]) == ("mainstream", None)
    shapes = client.get("/api/v1/schema").json()["components"]["schemas"]
    assert set(shapes["Facts"]["properties"]) == set(facts)
    assert set(shapes["Popularity"]["properties"]) == set(facts["reach"])
