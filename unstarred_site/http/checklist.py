"""What the operator has set up, and what to do next."""

from dataclasses import dataclass
from urllib.parse import urljoin

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts import invitations
from catalog import jobs
from catalog.github.credentials import ANONYMOUS, given_token, oauth_app, rejection, site_credential
from catalog.models import GraphNode, Job, PublicSource, TrendingEntry
from recommender.models import ModelVersion, Report, Snapshot
from recommender.versions.readiness import readiness
from unstarred_site.doctor import examination
from unstarred_site.services import workers
from unstarred_site.services.address import site_url

JOBS = "admin:catalog_job_changelist"


@dataclass(frozen=True)
class Step:
    name: str
    state: str
    next: str = ""  # Empty when there is nothing left to do.
    page: str = ""


@require_POST
def check_services(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    list(examination.examine())
    if "HX-Request" not in request.headers:
        return redirect("admin:index")
    return render(request, "admin/findings.html", {"report": examination.latest()})


def steps(proxied: bool = False) -> list[Step]:
    """`proxied` says that the operator's own request came through a proxy."""
    return [
        _jobs(),
        _graph(),
        _trending(),
        _stars(),
        _model(),
        _crawl(),
        _sign_in(),
        _claude(),
        _address(proxied),
        _reports(),
    ]


def _jobs() -> Step:
    if absent := [queue for queue, alive in workers.alive().items() if not alive]:
        return Step("Jobs", f"No {' or '.join(absent)} workers are running.", "Start them with “unstarred up”.", JOBS)
    troubled = (Job.State.FAILED, Job.State.INTERRUPTED)
    if names := [job.name for job in Job.objects.all() if jobs.state_of(job) in troubled]:
        return Step("Jobs", f"The last run of {', '.join(names)} did not finish.", "The Jobs page says why.", JOBS)
    return Step("Jobs", "The workers are running.", page=JOBS)


def _graph() -> Step:
    if (last := GraphNode.objects.aggregate(number=Max("number"))["number"]) is not None:
        return Step("Graph", f"The co-star graph has {last + 1:,} repos.")
    return _fetching("Graph", PublicSource.Name.GRAPH, settings.GRAPH_URL, "")


def _trending() -> Step:
    last = TrendingEntry.objects.aggregate(day=Max("day"))["day"]
    have = f"GitHub's trending lists go up to {last}." if last else ""
    return _fetching("Trending", PublicSource.Name.TRENDING, settings.TRENDING_URL, have)


def _fetching(step: str, name: PublicSource.Name, url: str, have: str) -> Step:
    by_hand = f"UNSTARRED_{name.upper()}_URL, or run “unstarred import_{name} PATH”."
    job = Job.objects.filter(name="fetch_public").first()
    if not url:
        return Step(step, have or "Off.", "" if have else f"Set {by_hand}")
    if not have and job and jobs.state_of(job) == Job.State.RUNNING:
        count = f": {job.done:,} of {job.total:,}" if job.total else ""
        return Step(step, f"On its way. {job.step or 'Starting'}{count}.", "It takes a few minutes.", JOBS)
    if failed := PublicSource.objects.filter(name=name).exclude(error="").first():
        return Step(step, f"{have} {failed.error}".strip(), f"The workers will try again. Check {by_hand}", JOBS)
    return Step(step, have) if have else Step(step, "Not fetched yet.", "The workers fetch it as they start.", JOBS)


def _stars() -> Step:
    have = readiness()
    state = f"{have.stars:,} real stars from {have.people:,} people."
    if have.ready:
        return Step("Stars", state)
    need = f"A ranker needs {have.stars_needed:,} stars from {have.people_needed:,} people."
    return Step("Stars", state, f"{need} Let the crawl gather them, or run “unstarred import_stars FILE”.")


def _model() -> Step:
    version, snapshot = ModelVersion.objects.served(), Snapshot.objects.current()
    if not version or not snapshot:
        return Step("Model", "None is served yet.", "The first refresh trains one in about a minute.", JOBS)
    if not snapshot.has_text:
        advice = "Check that huggingface.co can be reached. Each refresh tries again."
        return Step("Model", "It works without descriptions, for want of the text model.", advice, JOBS)
    if version.sample:
        advice = "A real one is made as soon as the graph has come, or there are enough stars."
        return Step("Model", "Shelves come from the sample, with simulated people.", advice)
    source = "real stars" if version.config["stars"] else "the public data"
    return Step("Model", f"Version {version.pk}, trained on {source} on {version.created_at:%Y-%m-%d}, is served.")


def _crawl() -> Step:
    if (token := given_token()) and (words := rejection(token)):
        meanwhile = " Meanwhile the OAuth app takes its place." if oauth_app() else ""
        return Step("Crawl", words, f"Put a new token in GITHUB_TOKEN, and restart.{meanwhile}")
    if site_credential() == ANONYMOUS:
        advice = "Set GITHUB_TOKEN in .env to a personal token with no scopes, and restart."
        return Step("Crawl", "Off, and look-ups share 60 GitHub requests an hour.", advice)
    if not settings.CRAWL_MINUTES:
        return Step("Crawl", "Only on request, since UNSTARRED_CRAWL_MINUTES is 0.")
    return Step("Crawl", f"Up to {settings.CRAWL_MINUTES} minutes of every hour.")


def _sign_in() -> Step:
    friends = invitations.friends().count()
    if settings.CLOSED:
        others = User.objects.filter(is_active=True, is_staff=False, social_auth__isnull=False).count()
        state = f"Closed to all but you and your friends ({friends:,})."
        earlier = f" Those who signed in with GitHub before it closed ({others:,}) get in until you deactivate them."
        return Step("Sign-in", state + earlier * bool(others), page="friends")
    if oauth_app():
        return Step("Sign-in", "Visitors can sign in with GitHub.", page="friends")
    if friends:
        return Step("Sign-in", f"You and your friends ({friends:,}) can sign in.", page="friends")
    callback = urljoin(site_url(), reverse("social:complete", args=["github"]))
    advice = (
        f"Invite friends by link. Or register a GitHub OAuth app with the callback {callback}, "
        "and set GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET."
    )
    return Step("Sign-in", "Only you can sign in.", advice, "friends")


def _claude() -> Step:
    if settings.ANTHROPIC_API_KEY:
        return Step("Claude", f"On, within ${settings.CLAUDE_DAILY_BUDGET:.2f} a day.")
    advice = "Set ANTHROPIC_API_KEY for README fingerprints, a written dossier and the librarian's chat."
    return Step("Claude", "Off. Shelves and search work without it.", advice)


def _address(proxied: bool) -> Step:
    url, has_tls = settings.PUBLIC_URL, settings.PUBLIC_URL.startswith("https://")
    if not url:
        return Step("Address", "The site answers only to localhost.", "To open it to others, set UNSTARRED_URL.")
    if settings.DEBUG:
        return Step("Address", url, "Turn UNSTARRED_DEBUG off, since others can reach the site.")
    if (proxied or has_tls) and not settings.TRUSTED_PROXIES:
        return Step("Address", url, "Set UNSTARRED_PROXIES, or all visitors will share the proxy's rate limits.")
    return Step("Address", url if has_tls else f"{url}, which has no TLS and so is for a network that you trust.")


def _reports() -> Step:
    page = "admin:recommender_report_changelist"
    if waiting := Report.objects.filter(closed=False).count():
        return Step("Reports", f"Waiting for you: {waiting:,}.", "Block each repo, or close its report.", page)
    return Step("Reports", "None is waiting.", page=page)
