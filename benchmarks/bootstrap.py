"""From one token to a served real model, with both archives down: `python benchmarks/bootstrap.py FOLDER`.

The folder's stars.parquet and repos.parquet are served by a loopback GitHub with GitHub's quotas.
"""

import argparse
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
from live_site import GitHub, real_latency, running_site

from unstarred_site.cli import site


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--latency", type=float, default=real_latency, help="Seconds a call. By default, GitHub's own.")
    parser.add_argument("--minutes", type=float, default=30, help="Give up after this long.")
    parser.add_argument("--home", type=Path, help="A new folder to use as the home, and keep.")
    options = parser.parse_args()
    with GitHub(options.latency) as github:
        populate(github, options.folder)
        # The hardest case: the token's owner has starred nothing and follows nobody.
        token = github.token_for(github.person("the-operator"))
        archives = f"{github.url}/archives/down,{github.url}/archives/failing"
        github.fail("/archives/failing", 503)
        started = time.monotonic()
        with running_site(github, options.home, GITHUB_TOKEN=token, GITHUB_ARCHIVE_URLS=archives), site():
            watch(started, options.minutes)
        refused = sum(call.status in (403, 429) for call in github.calls)
        print(f"{len(github.calls):,} requests to GitHub, {refused} of them refused.")


def populate(github: GitHub, folder: Path) -> None:
    """Dates are moved forward so that the newest star is of today, as it would be on GitHub."""
    stars, details = pd.read_parquet(folder / "stars.parquet"), pd.read_parquet(folder / "repos.parquet")
    moments = pd.to_datetime(stars.starred_at, utc=True)
    shift = datetime.now(UTC) - moments.max()
    created = pd.to_datetime(details.created_at, utc=True) + shift
    details = details.assign(created_at=created.dt.strftime("%Y-%m-%dT%H:%M:%SZ")).astype(object)
    for row in details.where(details.notna(), None).itertuples():
        known = {"description": row.description, "language": row.language, "created_at": row.created_at}
        count = row.stargazers_count and int(row.stargazers_count)
        github.repo(row.full_name, topics=(row.topics or "").split(), stargazers_count=count, **known)
    for login, name, moment in zip(stars.user, stars.repo, (moments + shift).dt.to_pydatetime(), strict=True):
        person = github.people.get(login.lower()) or github.person(login)
        person.star(github.names.get(name.lower()) or github.repo(name), moment)


def watch(started: float, minutes: float) -> None:
    from catalog.models import Job
    from recommender.models import ModelVersion
    from recommender.versions.readiness import readiness

    states: dict[str, str] = {}
    while (elapsed := time.monotonic() - started) < 60 * minutes:
        for job in Job.objects.all():
            if states.get(job.name) != job.state:
                states[job.name] = job.state
                print(f"{elapsed:4.0f} s  {job.name}: {job.state}. {job.error or job.step}", flush=True)
        version = ModelVersion.objects.served()
        if version and not version.sample:
            corpus = readiness()
            print(f"A real model is served after {elapsed:.0f} s: {corpus.people} people, {corpus.stars:,} stars.")
            return
        time.sleep(2)
    notes = " ".join(ModelVersion.objects.filter(sample=False).values_list("note", flat=True))
    sys.exit(f"No real model was served within {minutes:g} minutes. {notes}")


if __name__ == "__main__":
    main()
