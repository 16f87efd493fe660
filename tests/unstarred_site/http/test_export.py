"""These walk the schema, so a model that is added later has to take its part in export and deletion."""

from django.contrib.auth.models import User
from django.db import connection, models
from django.test.utils import CaptureQueriesContext

from unstarred_site.http.export import export

NOT_EXPORTED = {
    "admin.LogEntry",  # What an operator did to the site.
    "auth.User_groups",
    "auth.User_user_permissions",
}


def relations_to(model):
    return [each for each in model._meta.get_fields(include_hidden=True) if isinstance(each, models.ManyToOneRel)]


def survivors(model):
    """The tables whose rows outlast, or prevent, the deletion of what they refer to."""
    found = set()
    for relation in relations_to(model):
        cascades = relation.on_delete is models.CASCADE
        found |= survivors(relation.related_model) if cascades else {relation.related_model._meta.label}
    return found


def test_the_export_reads_every_table_that_refers_to_a_user(admin_user):
    with CaptureQueriesContext(connection) as queries:
        export(admin_user)
    read = " ".join(query["sql"] for query in queries)
    tables = (relation.related_model._meta for relation in relations_to(User))
    assert {table.label for table in tables if f'FROM "{table.db_table}"' not in read} == NOT_EXPORTED


def test_whatever_hangs_off_a_user_is_deleted_with_them():
    assert survivors(User) == {"librarian.Spend"}  # Stays without a name, so that the day's budget still adds up.
