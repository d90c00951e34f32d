"""What an editor may send, checked alike for the page and the API, and what the API returns."""

from rest_framework import serializers

from assignment.curation.decide import Action
from assignment.layout.serializers import LayoutSerializer, crop_field, size_field
from assignment.models.curation import Decision, Policy
from assignment.runs.plan import MOST_PICTURES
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
    size = size_field()
    crop = crop_field()


class OwnPictureSerializer(serializers.Serializer):
    file = serializers.FileField()
    caption = _text()
    alt = _text()
    author = _text()
    licence = _text()
    source = _text()  # type: ignore[assignment]


class PolicySerializer(serializers.Serializer):
    policy = serializers.ChoiceField(Policy.choices)


class AmountSerializer(serializers.Serializer):
    about = serializers.IntegerField(
        min_value=0,
        max_value=MOST_PICTURES,
        allow_null=True,
        help_text="How many pictures the book should gain, accepted ones included. Null leaves it to Enrich.",
    )


class ListedPictureSerializer(serializers.Serializer):
    entry = serializers.IntegerField(source="entry.pk")
    image = serializers.CharField(source="entry.image_id")
    name = serializers.CharField(source="entry.name")
    subsection = serializers.CharField(source="subsection.key")


class WeakerMatchSerializer(ListedPictureSerializer):
    chance = serializers.FloatField()


class CardSerializer(ListedPictureSerializer):
    credit = serializers.CharField(source="entry.credit")
    place = serializers.IntegerField()
    state = serializers.CharField(help_text="suggested, pinned (placed but not approved) or accepted")
    caption = serializers.CharField(help_text="Empty if the picture came with no sentence fit to print.")
    alt = serializers.CharField()
    alt_generated = serializers.BooleanField()
    alt_read = serializers.BooleanField(help_text="Whether a decision has sent this alt text.")
    untranslated_from = serializers.CharField(help_text="The language of its words, if that is not the book's.")
    objection = serializers.CharField(help_text="If not empty, accepting takes a licence_note.")
    licence_note = serializers.CharField()
    concepts = serializers.ListField(child=serializers.CharField())
    passage = serializers.CharField()
    chance = serializers.FloatField(allow_null=True)
    weak = serializers.BooleanField(help_text="Its chance is below what Enrich suggests when left to itself.")
    layout = LayoutSerializer()


class SectionReviewSerializer(serializers.Serializer):
    section = serializers.CharField()
    version = serializers.IntegerField()
    cards = CardSerializer(many=True, help_text="In the order of the export.")
    weaker = WeakerMatchSerializer(many=True, help_text="Not suggested. The action `place` takes one.")
    rejected = ListedPictureSerializer(many=True, help_text="The action `restore` brings one back.")
    concepts = serializers.DictField(child=serializers.CharField(), help_text="missing, suggested or pictured")


class SectionProgressSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="section.pk")
    section = serializers.CharField(source="section.key")
    title = serializers.CharField(source="section.title")
    figures = serializers.IntegerField()
    accepted = serializers.IntegerField()
    waiting = serializers.IntegerField()


class OverviewSerializer(PolicySerializer, AmountSerializer):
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
            "size",
            "crop",
            "undone",
            "editor",
            "created",
        )
