"""What an editor may send, checked alike for the page and the API, and what the API returns."""

from rest_framework import serializers

from assignment.curation.decide import Action
from assignment.models.curation import Decision, Policy
from retrieval.models.images import Entry

LONGEST_TEXT = 5000
PLACE_HELP = "How many paragraphs stand before it. It moves on past a lead-in's list or a table's caption."


def _text() -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_TEXT)


def _entry(required: bool) -> serializers.PrimaryKeyRelatedField:
    key = serializers.IntegerField()
    return serializers.PrimaryKeyRelatedField(queryset=Entry.objects.all(), pk_field=key, required=required)


class VersionSerializer(serializers.Serializer):
    version = serializers.IntegerField(
        min_value=0, max_value=2**30, help_text="The section's, as you last saw it. If it has moved on, you get a 409."
    )


class ChangeSerializer(VersionSerializer):
    action = serializers.ChoiceField(Action.values)
    entry = _entry(required=True)
    subsection = serializers.CharField(required=False, help_text="Needed for a picture that is not in the section.")
    place = serializers.IntegerField(required=False, min_value=0, help_text=PLACE_HELP)
    position = serializers.IntegerField(
        required=False, min_value=0, help_text="How many other placed pictures stand before it at that place."
    )
    replaces = _entry(required=False)
    caption = _text()
    alt = _text()
    licence_note = _text()


class OwnPictureSerializer(serializers.Serializer):
    file = serializers.FileField()
    author = _text()
    licence = _text()
    source = _text()  # type: ignore[assignment]


class PolicySerializer(serializers.Serializer):
    policy = serializers.ChoiceField(Policy.choices)


class CardSerializer(serializers.Serializer):
    entry = serializers.IntegerField(source="entry.pk")
    image = serializers.CharField(source="entry.image_id")
    name = serializers.CharField(source="entry.name")
    credit = serializers.CharField(source="entry.credit")
    subsection = serializers.CharField(source="subsection.key")
    place = serializers.IntegerField()
    state = serializers.CharField(help_text="suggested, pinned (placed but not approved) or accepted")
    caption = serializers.CharField()
    alt = serializers.CharField()
    alt_generated = serializers.BooleanField()
    objection = serializers.CharField(help_text="If not empty, accepting takes a licence_note.")
    licence_note = serializers.CharField()
    concepts = serializers.ListField(child=serializers.CharField())
    passage = serializers.CharField()
    chance = serializers.FloatField(allow_null=True)


class SectionReviewSerializer(serializers.Serializer):
    section = serializers.CharField()
    version = serializers.IntegerField()
    cards = CardSerializer(many=True, help_text="In the order of the export.")
    concepts = serializers.DictField(child=serializers.CharField(), help_text="missing, suggested or pictured")


class SectionProgressSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="section.pk")
    section = serializers.CharField(source="section.key")
    title = serializers.CharField(source="section.title")
    figures = serializers.IntegerField()
    accepted = serializers.IntegerField()
    waiting = serializers.IntegerField()


class OverviewSerializer(PolicySerializer):
    scored = serializers.BooleanField()
    sections = SectionProgressSerializer(many=True)
    held_back = serializers.ListField(child=serializers.CharField())


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    subsection = serializers.CharField(source="subsection.key")
    place = serializers.IntegerField()
    editor = serializers.CharField(source="editor.username", allow_null=True)

    class Meta:
        model = Decision
        fields = (
            "state",
            "entry",
            "subsection",
            "place",
            "caption",
            "alt",
            "licence_note",
            "licence_seen",
            "undone",
            "editor",
            "created",
        )
