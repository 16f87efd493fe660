"""The search index. It is derived from the catalogue in bulk, so that imports and crawls don't pay for it."""

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from pgvector.django import HalfVectorField

from catalog.models import Repo
from catalog.text.encoder import DIMENSIONS


class Entry(models.Model):
    # Without a constraint, renewing the index takes no lock on repos. Searches skip the entries of deleted ones.
    repo = models.OneToOneField(Repo, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    name = models.TextField(help_text="The repo's name in lower case, without its owner or punctuation.")
    document = SearchVectorField()
    digest = models.BigIntegerField(help_text="Of all that the document was made from.")
    prior = models.FloatField(help_text="How well known the repo is, from 0 to 1.")

    class Meta:
        indexes = [
            GinIndex(fields=["document"], name="entries_by_word"),
            GinIndex(fields=["name"], opclasses=["gin_trgm_ops"], name="entries_by_spelling"),
            models.Index(fields=["name"], name="entries_by_name"),
            models.Index(fields=["-prior"], name="entries_by_prior"),
        ]

    def __str__(self) -> str:
        return self.name


class SearchVector(models.Model):
    """A repo's text vector with its prior as one more dimension, so that one index scan orders by both."""

    repo = models.OneToOneField(Repo, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    text_id = models.IntegerField()
    prior = models.FloatField()
    vector = HalfVectorField(dimensions=DIMENSIONS + 1)

    class Meta:
        indexes = [models.Index(fields=["-prior"], name="search_vectors_by_prior")]

    def __str__(self) -> str:
        return f"Search vector of {self.repo_id}"


class Word(models.Model):
    stem = models.TextField(primary_key=True)
    share = models.FloatField(help_text="Of the entries that have it. The rarest words have no row.")

    def __str__(self) -> str:
        return self.stem
