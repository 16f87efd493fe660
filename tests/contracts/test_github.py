import pytest
from django.utils import timezone
from social_core.exceptions import SocialAuthBaseException
from social_django.utils import load_backend, load_strategy

from catalog.github import records
from catalog.github.client import Client, site_client
from catalog.github.credentials import ANONYMOUS, Credential, oauth_app, site_token
from catalog.github.errors import BadCredentials, NotFound
from catalog.models import Quota

REPO = "octocat/Hello-World"


def test_a_token_names_its_owner_and_its_quota(with_token):
    assert site_client().me().login
    assert Quota.objects.get().limit >= 5000


def test_a_bad_token_is_rejected_with_a_reason(with_token):
    with pytest.raises(BadCredentials, match="Bad credentials"):
        Client(Credential("bad token", "ghp_" + "0" * 36)).me()


def test_another_persons_stars_come_newest_first_with_dates(with_token):
    moments = [moment for _, moment in site_client().stars("octocat").stars]
    assert moments
    assert moments == sorted(moments, reverse=True)
    assert moments[0] <= timezone.now()


def test_rest_graphql_and_search_agree_on_a_repo(with_token):
    client, missing = site_client(), "octocat/no-such-repo-anywhere"
    answers = client.repos([REPO, missing])
    assert answers[missing] is None
    assert client.repo(REPO).id == answers[REPO].id == client.search(f"repo:{REPO}")[0].id
    assert client.readme(REPO)
    with pytest.raises(NotFound):
        client.repo(missing)


def test_a_private_profile_shows_its_stars_to_its_own_token_alone(private_profile):
    assert private_profile.client.stars(private_profile.login).stars
    assert Client(ANONYMOUS).stars(private_profile.login).stars == []


def test_an_apps_id_and_secret_bring_a_quota_of_their_own(with_app):
    assert Client(oauth_app()).person("octocat").login == "octocat"
    assert Quota.objects.get().limit >= 5000


def test_sign_in_reads_the_person_from_a_token(with_token):
    """Consent needs a person at a browser, so a personal token stands for the one that sign-in would get."""
    reply = load_backend(load_strategy(), "github", None).user_data(site_token().secret)
    assert records.person(reply) == site_client().me()


def test_a_bad_code_is_refused_with_status_200(with_app, settings):
    backend = load_backend(load_strategy(), "github", None)
    form = {"client_id": settings.GITHUB_CLIENT_ID, "client_secret": settings.GITHUB_CLIENT_SECRET, "code": "0" * 20}
    reply = backend.request(backend.access_token_url(), method="POST", data=form, headers=backend.auth_headers())
    assert (reply.status_code, reply.json()["error"]) == (200, "bad_verification_code")


def test_a_bad_refresh_token_is_refused(with_app):
    with pytest.raises(SocialAuthBaseException):
        load_backend(load_strategy(), "github", None).refresh_token("ghr_" + "0" * 76)
