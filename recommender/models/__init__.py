from recommender.models.feedback import Feedback, Mute, Preferences, Report
from recommender.models.shown import Feed, FeedEntry, Impression, Visit
from recommender.models.versions import SNAPSHOT_FORMAT, ModelVersion, Snapshot

__all__ = [
    "SNAPSHOT_FORMAT",
    "Feed",
    "FeedEntry",
    "Feedback",
    "Impression",
    "ModelVersion",
    "Mute",
    "Preferences",
    "Report",
    "Snapshot",
    "Visit",
]
