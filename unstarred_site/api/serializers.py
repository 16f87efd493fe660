"""What the API sends, and the one body that it reads."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from catalog import health
from catalog.models import Fingerprint, Repo
from recommender.models import Feedback, Mute

MAX_LISTED = 1000


class FingerprintSerializer(serializers.ModelSerializer):
    class Meta:
        model = Fingerprint
        fields = read_only_fields = ["pitch", "category", "maturity", "audience"]


class RepoSerializer(serializers.ModelSerializer):
    full_name = serializers.CharField(source="plain_name", read_only=True)
    fingerprint = FingerprintSerializer(allow_null=True, read_only=True)

    class Meta:
        model = Repo
        fields = read_only_fields = [
            "full_name",
            "description",
            "language",
            "topics",
            "stargazers_count",
            "license",
            "created_at",
            "pushed_at",
            "release_tag",
            "released_at",
            "archived",
            "fork",
            "fingerprint",
        ]


class RepoDetailSerializer(RepoSerializer):
    state = serializers.SerializerMethodField(help_text="Retired by its description, or idle for over a year.")
    successor = serializers.SerializerMethodField(help_text="The repo that its description points to instead.")

    class Meta(RepoSerializer.Meta):
        fields = read_only_fields = [*RepoSerializer.Meta.fields, "state", "successor"]

    @extend_schema_field({"type": "string", "enum": health.STATES})
    def get_state(self, repo: Repo) -> str:
        return health.state(repo)

    def get_successor(self, repo: Repo) -> str | None:
        return successor.full_name if (successor := health.successor(repo)) else None


class AboutARepo(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        """The fields of the `.repo` stand beside its own, so that every result has a `full_name`."""
        fields = RepoSerializer().get_fields()
        for name, field in fields.items():
            field.source = f"repo.{name}"
        return fields | super().get_fields()


class ReasonSerializer(serializers.Serializer):
    kind = serializers.CharField()
    text = serializers.CharField(source="*")
    repos = serializers.ListField(child=serializers.CharField(), help_text="The stars that it rests on.")


class PickSerializer(AboutARepo):
    probability = serializers.FloatField(allow_null=True, help_text="Of a star. Null if the model has no ranker.")
    reasons = ReasonSerializer(many=True, help_text="The strongest first.")


class PagedSerializer(serializers.Serializer):
    next = serializers.CharField(allow_null=True, help_text="The address of the next page.")


class ShelfSerializer(PagedSerializer):
    results = PickSerializer(many=True)
    stars_used = serializers.IntegerField()
    unread_stars = serializers.BooleanField(help_text="Whether some are still unread, and so may be among the picks.")
    model_version = serializers.IntegerField()
    sample = serializers.BooleanField(help_text="Whether the model knows only the sample's simulated people.")
    unknown = serializers.ListField(child=serializers.CharField(), help_text="Names given that this site lacks.")


class SimilarSerializer(serializers.Serializer):
    results = RepoSerializer(many=True)


class SearchSerializer(SimilarSerializer):
    query = serializers.DictField(help_text="What ran. Sent back as parameters, it gives the same results.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was missing or left out.")


class ColumnSerializer(AboutARepo):
    starrers = serializers.IntegerField(help_text="People of this site's corpus, here and below.")
    only = serializers.IntegerField(help_text="Those who starred none of the others.")
    latest = serializers.IntegerField(help_text="Those who starred several, and this one after the rest.")
    also_starred = serializers.ListField(child=serializers.CharField())


class ComparisonSerializer(serializers.Serializer):
    results = ColumnSerializer(many=True, source="columns")
    people = serializers.IntegerField(help_text="Who starred any of them.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="Names that no repo here has.")


class FeedbackSerializer(AboutARepo):
    kind = serializers.ChoiceField(Feedback.Kind.choices)
    created_at = serializers.DateTimeField()


class FeedbackListSerializer(PagedSerializer):
    results = FeedbackSerializer(many=True)


class MuteSerializer(serializers.ModelSerializer):
    class Meta:
        model = Mute
        fields = ["kind", "name"]


class MutesSerializer(serializers.Serializer):
    results = MuteSerializer(many=True)


class RepoListSerializer(serializers.Serializer):
    repos = serializers.ListField(
        child=serializers.CharField(max_length=200),
        min_length=1,
        max_length=MAX_LISTED,
        help_text="Each as owner/name, the latest last.",
    )


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField()
