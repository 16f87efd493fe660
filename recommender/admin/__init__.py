from recommender.admin import reports, versions  # noqa: F401
