"""The database, the model files and the queue."""

from collections.abc import Callable, Iterator
from functools import partial
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django_q.brokers import get_broker

from catalog.errors import Refusal
from recommender.versions import storage
from unstarred_site.doctor.findings import Finding, attempt
from unstarred_site.operations import rights


def findings() -> Iterator[Finding]:
    yield attempt("Database", _database, "")
    advice = "Check UNSTARRED_MODELS: a folder that the site may write to, or a bucket with its AWS_* variables."
    yield attempt("Model files", partial(_in_its_words, _files), advice)
    yield attempt("Queue", partial(_in_its_words, _queue), "Check REDIS_URL, and that Redis is running.")


def _database() -> str:
    rights.require()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'"
        )
        return "PostgreSQL {} with pgvector {}, and the rights that the site needs.".format(*cursor.fetchone())


def _files() -> str:
    name = default_storage.save(f"{storage.own_folder()}/doctor-{uuid4().hex}", ContentFile(b"probe"))
    try:
        with default_storage.open(name) as file:
            file.read()
    finally:
        default_storage.delete(name)
    return "A file was written, read and deleted."


def _queue() -> str:
    broker = get_broker()
    return f"{broker.info()} has {broker.queue_size()} tasks waiting."


def _in_its_words(call: Callable[[], str]) -> str:
    try:
        return call()
    except Exception as error:  # boto3 and redis are optional, so their errors can't be named.
        raise Refusal(str(error)) from error
