"""The API's shapes. `checks` judges the values, as it does for the pages."""

from typing import Any

from rest_framework import serializers

from annotation.campaigns.editing import ALWAYS_EDITABLE, FROZEN_AT_LAUNCH, consent_of
from annotation.campaigns.jobs import preparing_job
from annotation.campaigns.pairs_file import pairs_file_notes
from annotation.campaigns.people import RATER_FILTERS
from annotation.models.campaigns import Campaign
from annotation.models.participants import Check, Participant
from annotation.tasks.design import DESIGN_FIELDS, Pairing, PairSelection, Stratum
from enrich_site.links import public_link
from enrich_site.tables.fields import EncodingField


class CampaignSummarySerializer(serializers.ModelSerializer[Campaign]):
    class Meta:
        model = Campaign
        fields: tuple[str, ...] = (
            "slug",
            "name",
            "kind",
            "state",
            "imported",
            "created_at",
            "launched_at",
            "closed_at",
        )


class CampaignSerializer(CampaignSummarySerializer):
    link = serializers.SerializerMethodField()
    consent = serializers.SerializerMethodField()
    job = serializers.SerializerMethodField(help_text="While `items_ready` is false: the job to wait for.")
    notes = serializers.SerializerMethodField(help_text="What the file of pairs has that is not used.")
    researchers = serializers.SlugRelatedField[Any](slug_field="username", many=True, read_only=True)

    class Meta(CampaignSummarySerializer.Meta):
        fields = (
            *CampaignSummarySerializer.Meta.fields,
            "link",
            "settled_at",
            "items_ready",
            "job",
            "researchers",
            "design",
            "systems",
            "consent",
            "consent_version",
            "notes",
            *(field for field in ALWAYS_EDITABLE + FROZEN_AT_LAUNCH if field != "name"),
        )

    def get_link(self, campaign: Campaign) -> str:
        return public_link(self.context["request"], campaign.entry_path)

    def get_consent(self, campaign: Campaign) -> str:
        return consent_of(campaign)

    def get_notes(self, campaign: Campaign) -> list[str]:
        return pairs_file_notes(campaign.design.get("pairs_file", ""))

    def get_job(self, campaign: Campaign) -> int | None:
        job = preparing_job(campaign)
        return job.pk if job else None


class StrictSerializer(serializers.Serializer[Any]):
    """A misspelt setting must not pass for its default."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        unknown = set(self.initial_data) - set(self.fields)
        if unknown:
            raise serializers.ValidationError(dict.fromkeys(sorted(unknown), "There is no such field."))
        return attrs


class CampaignChangeSerializer(StrictSerializer, serializers.ModelSerializer[Campaign]):
    consent = serializers.CharField(required=False, allow_blank=True, help_text="Markdown. Empty: none is asked.")
    runs = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), required=False, help_text="For rating."
    )
    equal_budgets = serializers.BooleanField(required=False, help_text="Default: true.")
    books = serializers.ListField(child=serializers.CharField(), required=False, help_text="Slugs. A source of pairs.")
    screening = serializers.CharField(required=False, help_text="A campaign’s slug. A source of pairs.")
    pairs_file = serializers.FileField(
        required=False, help_text="CSV or .xlsx with `text` and `image`. A source of pairs."
    )
    encoding = EncodingField()
    sections = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="`book:key`. Default: all."
    )
    section_sample = serializers.IntegerField(min_value=0, required=False)
    stratify_by = serializers.ChoiceField(Stratum.choices, required=False)
    overlap = serializers.IntegerField(
        min_value=0, max_value=1_000_000, required=False, help_text="For rating: so many sections get one more rater."
    )
    stop_when_settled = serializers.BooleanField(
        required=False, help_text="Stop once the primary comparison has a winner. Default: false."
    )
    pairing = serializers.ChoiceField(Pairing.choices, required=False)
    pair_selection = serializers.ChoiceField(PairSelection.choices, required=False)
    pair_limit = serializers.IntegerField(min_value=0, required=False)

    class Meta:
        model = Campaign
        fields: tuple[str, ...] = (*ALWAYS_EDITABLE, *FROZEN_AT_LAUNCH, *DESIGN_FIELDS, "consent", "encoding")


class NewCampaignSerializer(CampaignChangeSerializer):
    class Meta(CampaignChangeSerializer.Meta):
        fields = ("kind", *CampaignChangeSerializer.Meta.fields)


class DashboardSerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField()
    places = serializers.IntegerField()
    places_done = serializers.IntegerField()
    places_in_progress = serializers.IntegerField()
    people_needed = serializers.IntegerField()
    cost = serializers.FloatField()
    people_invited = serializers.IntegerField()
    people_working = serializers.IntegerField()
    people_finished = serializers.IntegerField()
    people_screened_out = serializers.IntegerField()
    people_flagged = serializers.IntegerField()
    people_excluded = serializers.IntegerField()
    seconds_per_task = serializers.FloatField(allow_null=True)
    minutes_per_person = serializers.FloatField()
    minutes_basis = serializers.CharField()
    hourly_pay = serializers.FloatField()


class ReportedPictureSerializer(serializers.Serializer[Any]):
    image = serializers.CharField()
    name = serializers.CharField()
    broken = serializers.IntegerField()
    unfit = serializers.IntegerField()


class ResearchersSerializer(serializers.Serializer[Any]):
    usernames = serializers.ListField(child=serializers.CharField())


class InvitationSerializer(serializers.Serializer[Any]):
    names = serializers.ListField(child=serializers.CharField())
    group = serializers.CharField(default="", allow_blank=True)


class RaterQuerySerializer(serializers.Serializer[Any]):
    name = serializers.CharField(default="", help_text="Part of a pseudonym or platform id.")
    show = serializers.ChoiceField(list(RATER_FILTERS), required=False)


class ExclusionSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(default="", allow_blank=True)


class CheckSerializer(serializers.ModelSerializer[Check]):
    class Meta:
        model = Check
        fields = ("kind", "number", "answers", "passed", "created_at")


class ParticipantSerializer(serializers.ModelSerializer[Participant]):
    platform_id = serializers.CharField(source="external_id")
    link = serializers.SerializerMethodField()
    checks = CheckSerializer(many=True)

    class Meta:
        model = Participant
        fields = (
            "id",
            "pseudonym",
            "platform_id",
            "platform_status",
            "group",
            "link",
            "state",
            "code",
            "flags",
            "excluded",
            "exclusion_reason",
            "consent_version",
            "consented_at",
            "questionnaire",
            "checks",
            "tasks_done",
            "pages_done",
            "seconds",
            "started_at",
            "finished_at",
        )

    def get_link(self, participant: Participant) -> str:
        return public_link(self.context["request"], participant.path)
