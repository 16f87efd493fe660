from django.db import migrations


class Migration(migrations.Migration):
    """Failures were counted against a README even when its whole batch had failed."""

    dependencies = [("librarian", "0004_meanings_by_prior")]
    operations = [
        migrations.RunSQL("UPDATE librarian_reading SET failures = 0 WHERE failures > 0", migrations.RunSQL.noop)
    ]
