from recommender.models.feedback import Feedback, Mute, Report
from recommender.models.shown import Feed, FeedEntry, Impression, Visit
from recommender.models.versions import ModelVersion, Snapshot

__all__ = ["Feed", "FeedEntry", "Feedback", "Impression", "ModelVersion", "Mute", "Report", "Snapshot", "Visit"]
