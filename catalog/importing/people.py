"""Gives each staged person a row in the catalogue, and notes it in `person_key`."""

from django.db.backends.utils import CursorWrapper

from catalog.models import StarList, Starrer


def store_people(cursor: CursorWrapper, source: str) -> None:
    if source == Starrer.Source.GITHUB:
        _recognise_github_people(cursor)
    else:
        cursor.execute("UPDATE new_person SET github_id = NULL")  # The ids only told the file's own people apart.
    values = {"source": str(source), "account": StarList.Maintainer.ACCOUNT.value}
    cursor.execute(
        """INSERT INTO catalog_starrer (source, github_id, login)
           SELECT %(source)s, github_id, login FROM new_person WHERE NOT EXISTS (
               SELECT FROM catalog_starrer WHERE source = %(source)s AND lower(login) = lower(new_person.login)
           ) ORDER BY login;

           CREATE TEMPORARY TABLE person_key AS
           SELECT number, id FROM new_person
           JOIN catalog_starrer AS starrer ON source = %(source)s AND lower(starrer.login) = lower(new_person.login);
           ANALYZE person_key;

           -- Somebody with an account here decides that for themselves.
           UPDATE catalog_starrer SET enrolled = true WHERE NOT enrolled AND id IN (SELECT id FROM person_key)
           AND id NOT IN (SELECT starrer_id FROM catalog_starlist WHERE maintainer = %(account)s)""",
        values,
    )


def _recognise_github_people(cursor: CursorWrapper) -> None:
    """Rewrite staged logins to the catalogue's. Renames are left to GitHub, which knows better than a file."""
    cursor.execute(
        """UPDATE new_person SET login = new_person.login || '~' || new_person.github_id FROM catalog_starrer AS holder
           WHERE lower(holder.login) = lower(new_person.login) AND holder.github_id <> new_person.github_id;

           UPDATE new_person SET login = starrer.login FROM catalog_starrer AS starrer
           WHERE starrer.github_id = new_person.github_id;

           UPDATE catalog_starrer AS starrer SET github_id = new_person.github_id FROM new_person
           WHERE source = %s AND starrer.github_id IS NULL AND lower(starrer.login) = lower(new_person.login)""",
        [Starrer.Source.GITHUB.value],
    )
