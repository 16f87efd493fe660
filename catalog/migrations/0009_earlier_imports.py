from django.db import migrations

# Nothing recorded which repos came from a file. On a site that has imported, any without a star may have.
KEEP_REPOS = """
UPDATE catalog_repo SET imported = true
WHERE listed AND NOT sample AND NOT EXISTS (SELECT FROM catalog_star WHERE repo_id = catalog_repo.id)
AND (EXISTS (SELECT FROM catalog_job WHERE name = 'import_stars')
    OR EXISTS (SELECT FROM catalog_starrer WHERE source = 'imported'))
"""
# Imports now compose names. Where both spellings are people already, they stay two.
COMPOSE_LOGINS = """
UPDATE catalog_starrer AS starrer SET login = normalize(login) WHERE login IS NOT NORMALIZED AND NOT EXISTS (
    SELECT FROM catalog_starrer AS twin WHERE twin.id <> starrer.id AND twin.source = starrer.source
    AND lower(normalize(twin.login)) = lower(normalize(starrer.login))
)
"""


class Migration(migrations.Migration):
    dependencies = [("catalog", "0008_repo_origin_and_showing")]
    operations = [
        migrations.RunSQL([KEEP_REPOS], migrations.RunSQL.noop),
        migrations.RunSQL([COMPOSE_LOGINS], migrations.RunSQL.noop),
    ]
