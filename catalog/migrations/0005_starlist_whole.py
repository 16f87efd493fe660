from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("catalog", "0004_removal_quota_starlist_errand")]

    operations = [
        migrations.AddField(
            model_name="starlist",
            name="whole",
            field=models.BooleanField(default=False, help_text="Whether any pass has reached their oldest star."),
        ),
        migrations.RunSQL(
            """UPDATE catalog_starlist SET whole = true
               WHERE full_at IS NOT NULL AND pages <= CASE keeper WHEN 'account' THEN 1000 ELSE 30 END""",
            migrations.RunSQL.noop,
        ),
    ]
