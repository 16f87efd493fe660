"""What the released site is given: simulated stars to import, and a few people on the loopback GitHub."""

import csv
import random
from datetime import UTC, datetime, timedelta

from tests.fixtures.github_server import GitHub

SUBJECTS = {
    "terminal": ("Rust", "terminal file manager"),
    "web": ("Python", "web framework"),
    "games": ("C++", "game engine"),
    "clusters": ("Go", "Kubernetes operator"),
}
TRAITS = ["tiny", "fast", "friendly", "extensible", "portable", "modern", "secure"]
REPOS, PEOPLE, STARS_EACH, DAYS = 400, 60, 30, 180


class GitHubWithLoginHint(GitHub):
    """Signs in whoever the address names, so that another process can choose."""

    def _authorize(self, query):
        self.at_the_browser = self.people[query["login"]]
        return super()._authorize(query)


def populate(github, folder):
    """Writes stars.csv and repos.csv. Each person stars one subject, and mostly its better-known repos."""
    rng, today, subjects = random.Random(0), datetime.now(UTC), list(SUBJECTS)
    repos = {subject: [] for subject in subjects}
    for number in range(REPOS):
        subject = subjects[number % len(subjects)]
        language, purpose = SUBJECTS[subject]
        details = {"description": f"A {' and '.join(rng.sample(TRAITS, 2))} {purpose}", "language": language}
        repos[subject].append(github.repo(f"maker-{number % 97}/{subject}-{number}", topics=[subject], **details))

    def starred(subject, count=STARS_EACH):
        ranked = sorted(enumerate(repos[subject], 5), key=lambda each: rng.expovariate(1 / each[0]))
        return [repo for _, repo in ranked[:count]]

    _write(
        folder / "stars.csv",
        ["user", "repo", "starred_at"],
        [
            (f"reader-{person}", repo.full_name, (today - timedelta(rng.randint(2, DAYS))).date())
            for person in range(PEOPLE)
            for repo in starred(subjects[person % len(subjects)])
        ],
    )
    _write(
        folder / "repos.csv",
        ["full_name", "description", "language", "topics"],
        [
            (repo.full_name, repo.fields["description"], repo.fields["language"], subject)
            for subject in subjects
            for repo in repos[subject]
        ],
    )
    github.person("public-person", repos["terminal"][:12] + repos["web"][:8])
    github.person("private-person", [*starred("games", 15), github.repo("lone/find")], private=True)
    github.person("looked-up", starred("clusters", 15))


def _write(file, header, rows):
    with file.open("w", newline="") as output:
        csv.writer(output).writerows([header, *rows])
