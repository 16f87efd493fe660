from recommender.models.feedback import Feedback, Mute, Report
from recommender.models.shown import Feed, FeedEntry, Impression, Visit

__all__ = ["Feed", "FeedEntry", "Feedback", "Impression", "Mute", "Report", "Visit"]
