from django.db import migrations

# The IVFFlat index is made by the search, and its name holds its number of lists.
RENAME_INDEX = """
DO $$ DECLARE name text; BEGIN
    FOR name IN SELECT indexname FROM pg_indexes
                WHERE tablename = 'librarian_searchvector' AND starts_with(indexname, '{old}') LOOP
        EXECUTE 'ALTER INDEX ' || name || ' RENAME TO ' || replace(name, '{old}', '{new}');
    END LOOP;
END $$
"""


class Migration(migrations.Migration):
    dependencies = [("librarian", "0005_retry_dropped_readmes")]

    operations = [
        migrations.RenameModel("Meaning", "SearchVector"),
        migrations.RenameIndex("searchvector", new_name="search_vectors_by_prior", old_name="meanings_by_prior"),
        migrations.RunSQL(
            [RENAME_INDEX.format(old="meanings_in_", new="search_vectors_in_")],
            [RENAME_INDEX.format(old="search_vectors_in_", new="meanings_in_")],
        ),
    ]
