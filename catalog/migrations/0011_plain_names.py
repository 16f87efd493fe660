from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("catalog", "0010_starrer_claimed"), ("accounts", "0003_mend_people")]

    operations = [
        migrations.RenameModel("Errand", "CrawlTask"),
        migrations.RenameIndex("crawltask", new_name="crawl_tasks_in_order", old_name="errands_in_order"),
        migrations.RemoveIndex("starlist", "lists_to_crawl"),
        migrations.RenameField("starlist", "keeper", "maintainer"),
        migrations.AddIndex(
            "starlist",
            models.Index(
                fields=["pages_read", "due_at"], condition=models.Q(maintainer="crawl"), name="lists_to_crawl"
            ),
        ),
        migrations.AlterField(
            "repo",
            "sample",
            models.BooleanField(db_default=False, default=False, help_text="Its details are the sample's."),
        ),
    ]
