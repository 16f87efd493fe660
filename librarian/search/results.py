"""Running a query: gather candidates that pass its filters, score them all in one way, and cut last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Q

from catalog import jobs
from catalog.filters import RepoFilter
from catalog.models import Repo
from catalog.models.repos import RepoQuerySet
from catalog.shown import note_shown
from catalog.text import encoder
from catalog.text.foreign import is_foreign
from librarian.models import SearchVector
from librarian.search import alternatives, index, links, starred
from librarian.search.coverage import usable
from librarian.search.exclusions import without_muted, without_subjects
from librarian.search.foreign import ForeignMatcher, gloss
from librarian.search.matching import PER_SOURCE, Matcher, Weights, best_known
from librarian.search.query import MAX_RESULTS, MAX_TEXT, Query
from recommender import serving
from recommender.feedback.visitors import mute_notes
from recommender.picks import NoModel, Options, Visitor
from recommender.stars import starred_repos

NARROW = 4_000  # If no more repos than this pass the filters, every one of them is scored.
MIN_SUPPORT = 0.4  # With this much from the graph, a repo that has no description is a result without matching.
FOLLOWED = 10  # The graph's neighbours of this many of the best hits are candidates too.
UNLIKE = 0.5  # How hard an anchor repels, beside one that attracts.


@dataclass(frozen=True)
class Results:
    query: Query  # As it ran: its anchors have their full names.
    repos: list[Repo]  # With their fingerprints loaded.
    notes: tuple[str, ...] = ()  # What was missing or left out, in words for the visitor.
    matches: Sequence[int] = ()  # The keys of all that was found, of which `repos` is a stretch.


def search(query: Query, visitor: Visitor = Visitor(), limit: int = 24, weights: Weights = Weights()) -> Results:
    """At most MAX_RESULTS repos, best first. It works without a model or an encoder, and its notes say so."""
    return _Search(visitor, weights).run(query, min(limit, MAX_RESULTS))


def alternatives_to(repo: Repo, visitor: Visitor = Visitor(), limit: int = 24) -> list[Repo]:
    """Maintained repos with the same purpose, successors first. The repo may be one that only its starrer can see."""
    query = Query(alternative_to=repo.full_name, only=RepoFilter(maintained=True))
    index.catch_up()
    ids = _Search(visitor, Weights()).instead_of(repo, query)
    return load(without_muted(ids, query, visitor)[0][:limit], visitor)


def unread_notes(query: Query) -> list[str]:
    return [f"“{words}” was not understood, so it did not count." for words in query.unread]


def findable(visitor: Visitor) -> RepoQuerySet:
    """All that this visitor may be shown."""
    away = Q(pk__in=visitor.dismissed) | Q(owner__in=visitor.muted_owners)
    if visitor.muted_topics:
        away |= Q(topics__overlap=sorted(visitor.muted_topics))
    return Repo.objects.showable().exclude(away)


def scope(query: Query, visitor: Visitor) -> RepoQuerySet:
    """What a query chooses from: the visitor's own stars, or what is findable."""
    if query.starred:
        return starred_repos(starred.within_dates(query, visitor))
    if query.starred is False and visitor.starrer:
        return findable(visitor).exclude(pk__in=visitor.starrer.stars.values("repo"))
    return findable(visitor)


def load(ids: list[int], visitor: Visitor, query: Query = Query()) -> list[Repo]:
    """Those that are still in the query's scope, in order and ready for cards."""
    repos = scope(query, visitor).select_related("fingerprint").in_bulk(ids)
    return [repos[each] for each in ids if each in repos]


def resolve(name: str) -> Repo | None:
    repos = Repo.objects.showable().select_related("fingerprint")
    if "/" in name:
        return repos.by_name([name]).get(name.lower())
    return repos.filter(pk__in=best_known(name, repos)).first()


def _subject(query: Query) -> str:
    """A language that became a filter still says what is meant: a Go router is not the kind with antennas."""
    if not query.text or query.starred or is_foreign(query.text):
        return query.text
    return f"{query.only.language.partition(',')[0]} {query.text}".strip()


class _Search:
    def __init__(self, visitor: Visitor, weights: Weights) -> None:
        self.visitor, self.weights = visitor, weights
        self.notes: list[str] = []

    def run(self, query: Query, limit: int) -> Results:
        if not index.catch_up():
            self.notes.append("The search index is being built, so many repos are missing for a few minutes.")
        self.notes += unread_notes(query)
        query, like, unlike = self.anchors(query)
        if query.taste and not (self.visitor.starrer or self.visitor.liked):
            self.notes.append("Your taste is unknown until you sign in and sync your stars, so it did not count.")
            query = replace(query, taste=0)
        only, gaps = (query.only, []) if query.starred else usable(query.only)
        query = replace(query, only=only)
        self.notes += [*starred.notes(query, self.visitor), *gaps, *mute_notes(self.visitor, only)]
        repos = self.shelf(query, limit)
        ids: list[int] = []
        if repos is None:
            query, ids = self.answer(query, like, unlike)
            ids, notes = without_muted(without_subjects(ids, query, like), query, self.visitor)
            self.notes += notes
            repos = load(ids[query.skip : query.skip + limit], self.visitor, query)
            note_shown((repo.pk for repo in repos), to=self.visitor.starrer)
        return Results(query, repos, tuple(dict.fromkeys(self.notes)), ids)

    def answer(self, query: Query, like: list[Repo], unlike: list[Repo]) -> tuple[Query, list[int]]:
        if query.compare:
            found = self.named(query.compare, or_products=False)
            query = Query(compare=tuple(str(repo or name) for name, repo in found.items()))
            return query, list(dict.fromkeys(repo.pk for repo in found.values() if repo))
        if name := query.alternative_to:
            repo = self.named([name])[name]
            query = replace(query, alternative_to=str(repo or name), only=alternatives.maintained(query.only))
            return query, self.instead_of(repo, query, like, unlike)
        text = f"{query.text} {query.only.phrase}".strip()  # A phrase is a filter, and also says what is wanted.
        ids = self.ranked(replace(query, text=text), like, unlike)
        if like and not (text or unlike or query.taste):
            ids = alternatives.like(like, ids, scope(query, self.visitor).filter(query.only.q()))
        return query, ids

    def instead_of(
        self, repo: Repo | None, query: Query, like: Sequence[Repo] = (), unlike: Sequence[Repo] = ()
    ) -> list[int]:
        allowed = scope(query, self.visitor).filter(query.only.q()).exclude(pk__in=[each.pk for each in unlike])
        return alternatives.ranked(query, repo, allowed, lambda each, to: self.ranked(each, [*to, *like], [*unlike]))

    def named(self, names: Sequence[str], or_products: bool = True) -> dict[str, Repo | None]:
        found = {name: resolve(name) for name in names}
        for name, repo in found.items():
            if not repo:
                self.notes.append(f"No repo here is called “{name}”.")
            elif or_products and alternatives.is_a_namesake(name, repo):
                self.notes.append(f"“{name}” was taken for a product. For the repo, write {repo}.")
                found[name] = None
        return found

    def sought(self, name: str) -> str:
        """The name alone would find the namesake that was just set aside."""
        return f"{name} alternative" if resolve(name) else name

    def anchors(self, query: Query) -> tuple[Query, list[Repo], list[Repo]]:
        found = self.named([*query.like, *query.unlike])
        unlike = [repo for name in query.unlike if (repo := found[name])]
        like = [repo for name in query.like if (repo := found[name]) and repo not in unlike]
        # Something like Photoshop is still a fair request.
        text = " ".join([query.text, *(self.sought(name) for name in query.like if not found[name])]).strip()[:MAX_TEXT]
        return replace(query, text=text, like=tuple(map(str, like)), unlike=tuple(map(str, unlike))), like, unlike

    def shelf(self, query: Query, limit: int) -> list[Repo] | None:
        """A query with nothing in it but taste and filters asks for the visitor's shelf."""
        if query != Query(only=query.only, taste=1, without=query.without, skip=query.skip):
            return None
        try:
            options = Options(limit=limit, offset=query.skip, only=query.only)
            visitor = replace(self.visitor, muted_subjects=self.visitor.muted_subjects.union(query.without))
            return [pick.repo for pick in serving.shelves.shelf(visitor, options).picks]
        except NoModel:
            return None

    def ranked(self, query: Query, like: list[Repo], unlike: list[Repo]) -> list[int]:
        anchors = [repo.pk for repo in (*like, *unlike)]
        pull = np.array([1 / len(like) for _ in like] + [-UNLIKE / len(unlike) for _ in unlike])
        allowed = scope(query, self.visitor).filter(query.only.q()).exclude(pk__in=anchors)
        unindexed = " ".join(repo.description for repo in like if not repo.listed)  # They have no stored vector.
        vector = self.query_vector(_subject(query) or unindexed, anchors, pull) if query.text or like else None
        leaning = self.leaning(anchors, pull, query.taste)
        if query.starred:
            return starred.ranked(self.visitor, allowed, query.text, vector, leaning)
        text, weights = query.text, self.weights
        if like and not text:  # Its description stands in, as a weaker clue, and resemblance matters more than fame.
            text = " ".join(repo.description[:MAX_TEXT] for repo in like)
            weights = replace(weights, words=weights.words / 2, name=0, prior=weights.prior / 2)
        matcher = Matcher(text, vector, weights)
        if vector is not None and is_foreign(query.text):
            matcher = ForeignMatcher(matcher, gloss(text))

        ids = set(allowed.values_list("pk", flat=True)[: NARROW + 1]) if query.only else None
        every_one = ids is not None and len(ids) <= NARROW
        if ids is None or not every_one:
            ids = matcher.candidates(allowed)
            if leaning is not None and (like or not query.text):
                only = replace(query.only, maintained=None)  # Nearly all pass it, and listing them takes a second.
                near = serving.space.nearest(leaning / np.linalg.norm(leaning), PER_SOURCE, only, anchors)
                ids.update(allowed.filter(pk__in=near).values_list("pk", flat=True))
        evidence = matcher.evidence(ids)
        support = np.zeros(len(evidence.ids))
        if weights.links and (text or like):
            seeds = links.seeds(evidence.ids[evidence.matches], matcher.scores(evidence)[evidence.matches])
            seeds |= {repo.pk: 1 / len(like) for repo in like}
            if not every_one:
                linked = links.neighbours(sorted(seeds, key=seeds.__getitem__)[-FOLLOWED:])
                evidence += matcher.evidence(allowed.filter(pk__in={*linked} - ids).values_list("pk", flat=True))
            support = links.support(evidence.ids, seeds)
        scores = matcher.scores(evidence, support)
        if leaning is not None and len(scores):
            scores += serving.space.vectors(evidence.ids.tolist()) @ leaning
        order = np.argsort(-scores, kind="stable")
        if query.text or (like and leaning is None):
            order = order[(evidence.matches | (support * evidence.undescribed > MIN_SUPPORT))[order]]
        exact = allowed.named(query.text).values_list("pk", flat=True) if "/" in query.text else []
        return list(dict.fromkeys([*exact, *evidence.ids[order].tolist()]))

    def query_vector(self, text: str, anchors: list[int], pull: np.ndarray) -> np.ndarray | None:
        """The query's unit text vector, drawn towards and away from its anchors."""
        if not self.weights.vector:
            return None
        stored = dict(SearchVector.objects.filter(repo__in=anchors).values_list("repo", "vector"))
        parts = [share * np.array(stored[pk][:-1]) for pk, share in zip(anchors, pull, strict=True) if pk in stored]
        if text:
            try:
                parts.append(encoder.encoder().encode([text])[0])
            except encoder.EncoderUnavailable:
                self.notes.append("The text model is not available, so this search went by words and names alone.")
                if is_foreign(text):  # No description has needed the multilingual model yet.
                    jobs.start("download_text_models")
                return None
        total = np.sum(parts, axis=0)
        return total / np.linalg.norm(total) if total.any() else None

    def leaning(self, anchors: list[int], pull: np.ndarray, taste: float) -> np.ndarray | None:
        """A direction in the trained space, whose length is how much it counts."""
        try:
            parts = [self.weights.anchors * pull @ serving.space.vectors(anchors)] if anchors else []
            if taste:
                direction = serving.space.taste(self.visitor)
                parts.append(self.weights.taste * taste * direction / (np.linalg.norm(direction) or 1))
        except NoModel:
            self.notes.append("No model is being served, so neither taste nor who starred what could count.")
            return None
        total = np.sum(parts, axis=0)
        return total if total.any() else None
