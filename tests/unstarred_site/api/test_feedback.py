from catalog.models import Starrer

OWN, FEEDBACK, MUTES = "/api/v1/me/shelf", "/api/v1/me/feedback", "/api/v1/me/mutes"


def test_feedback_changes_the_shelf_and_undoing_it_restores_it(somebody, api_of, names):
    api = api_of(somebody)
    before = names(api.get(OWN))
    repo, owner = before[0], before[0].split("/")[0]
    for path in (*(f"{FEEDBACK}/{kind}/{repo}" for kind in ("saved", "liked", "dismissed")), f"{MUTES}/owner/{owner}"):
        assert api.put(path).status_code == api.put(f"{path}/").status_code == 204
        assert repo not in names(api.get(OWN))
        assert len(api.get(FEEDBACK).json()["results"] + api.get(MUTES).json()["results"]) == 1
        assert api.delete(path).status_code == api.delete(path).status_code == 204
        assert names(api.get(OWN)) == before

    for path in (f"{FEEDBACK}/owner/{repo}", f"{FEEDBACK}/saved/no/such", f"{MUTES}/saved/{owner}"):
        assert api.put(path).status_code == 404
    assert api.put(f"{MUTES}/topic/{'x' * 201}").status_code == 400


def test_feedback_is_listed_newest_first_by_kind_and_page(somebody, api_of, names):
    api = api_of(somebody)
    first, second, third, fourth = names(api.get(OWN, {"limit": 4}))
    for repo in (first, second, third):
        api.put(f"{FEEDBACK}/saved/{repo}")
    api.put(f"{FEEDBACK}/dismissed/{fourth}")

    page = api.get(FEEDBACK, {"kind": "saved", "limit": 2})
    last = api.get(page.json()["next"])
    assert (names(page), names(last), last.json()["next"]) == ([third, second], [first], None)
    assert names(api.get(FEEDBACK)) == [fourth, third, second, first]


def test_a_dismissed_repo_stays_away_from_its_dismisser_alone(client, somebody, outsider, api_of, names):
    api, other = api_of(somebody), api_of(outsider)
    for path in ("search?q=database", "repos/django/django/similar", "shelf?repo=django/django"):
        repo = names(client.get(url := f"/api/v1/{path}"))[0]
        api.put(f"{FEEDBACK}/dismissed/{repo}")
        assert repo not in names(api.get(url))
        assert repo == names(other.get(url))[0]


def test_nobody_reaches_anothers_feedback(client, somebody, outsider, api_of, names):
    api, other = api_of(somebody), api_of(outsider)
    public = ["/api/v1/shelf/test-reader", "/api/v1/dossier/test-reader"]
    before = [client.get(path).json() for path in public]
    repo, star = before[0]["results"][0]["full_name"], somebody.starrer.stars.first().repo
    entries = [f"{FEEDBACK}/dismissed/{repo}", f"{FEEDBACK}/ignored/{star}", f"{MUTES}/topic/rust"]
    for path in entries:
        assert api.put(path).status_code == other.delete(path).status_code == 204
        assert client.put(path).status_code == client.delete(path).status_code == 401

    assert (somebody.feedback.count(), somebody.mutes.count()) == (2, 1)
    assert other.get(FEEDBACK).json()["results"] == other.get(MUTES).json()["results"] == []
    for caller in (client, other, api):
        assert [caller.get(path).json() for path in public] == before
    for path in (OWN, FEEDBACK, MUTES, "/api/v1/me/dossier"):
        assert client.get(path).status_code == 401
        assert "no-store" in api.get(path)["Cache-Control"]


def test_private_stars_serve_their_owner_alone(somebody, outsider, api_of):
    Starrer.objects.filter(pk=somebody.starrer.pk).update(private=True)
    api, other = api_of(somebody), api_of(outsider)

    assert api.get(OWN).json()["stars_used"] == api.get("/api/v1/me/dossier").json()["facts"]["stars"] == 24
    for kind in ("shelf", "dossier"):
        assert other.get(f"/api/v1/{kind}/test-reader").status_code == 404
