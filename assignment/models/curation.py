"""Curation: stored scores for each section, and the log of what editors decided."""

import hashlib

from django.conf import settings
from django.db import models

from assignment.models.layout import SizeAndCrop
from assignment.models.runs import AfterParagraph


class Policy(models.TextChoices):
    COMMERCIAL = "commercial", "Open licences that allow commercial use"
    NO_SHARE_ALIKE = "no-share-alike", "Commercial use allowed, and no share-alike"
    NON_COMMERCIAL = "non-commercial", "Any open licence (the book will not be sold)"


class Curation(models.Model):
    """One for all revisions of a book; `curation.revisions` keeps it on the newest."""

    slug = models.SlugField(max_length=200, unique=True)
    book = models.OneToOneField("retrieval.Book", models.CASCADE, related_name="+")
    policy = models.CharField(max_length=20, choices=Policy, default=Policy.COMMERCIAL)
    bank = models.JSONField(default=dict, help_text="The collections and captions last scored.")
    about = models.PositiveIntegerField(null=True, help_text="How many pictures an editor asked for, if any did.")
    least_chance = models.FloatField(null=True, help_text="Of a suggestion, so that there are `about` so many.")
    learned_from = models.PositiveIntegerField(default=0, help_text="How many decisions the suggestions reflect.")
    learned_at = models.DateTimeField(null=True, help_text="Learning that began before this is out of date.")
    web_notices = models.JSONField(default=list, help_text="On sources that fail, while *Find pictures* runs.")

    def __str__(self) -> str:
        return self.slug


class CuratedSection(models.Model):
    """A section being curated. Every change raises `version` and must name the one it saw."""

    curation = models.ForeignKey(Curation, models.CASCADE, related_name="sections")
    section = models.OneToOneField("retrieval.Section", models.CASCADE, related_name="curated")
    version = models.PositiveIntegerField(default=0)
    changed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    scores = models.JSONField(null=True, help_text="A `curation.scores.StoredScores`; none until it is scored.")
    suggested = models.JSONField(default=list, help_text="Pictures that other sections leave be.")
    solved_with = models.JSONField(null=True, help_text="A `curation.book_pictures.SolvedWith`.")
    learned = models.JSONField(null=True, help_text="A `curation.scores.Learned`.")
    withheld = models.JSONField(default=list, help_text="Pictures that learning freed while this section was in hand.")

    def __str__(self) -> str:
        return str(self.section)

    @property
    def suggestions_digest(self) -> str:
        """By which a page tells whether its suggestions are still the stored ones."""
        return hashlib.sha256("".join(self.suggested).encode()).hexdigest()[:16]


class Decision(AfterParagraph, SizeAndCrop):
    """What an editor made of one picture in one section. The latest that is not undone holds."""

    class State(models.TextChoices):
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        PINNED = "pinned"  # put here by an editor, but not yet approved
        CLOSED = "closed"  # rejected, and no other picture is wanted in its place

    curation = models.ForeignKey(Curation, models.CASCADE, related_name="decisions")
    step = models.UUIDField(help_text="Shared by the decisions that one undo takes back.")
    state = models.CharField(max_length=10, choices=State)
    subsection = models.ForeignKey("retrieval.Subsection", models.RESTRICT, related_name="+")
    paragraph = models.ForeignKey("retrieval.Paragraph", models.RESTRICT, null=True, related_name="+")
    entry = models.ForeignKey("retrieval.Entry", models.PROTECT, related_name="decisions")
    rank = models.FloatField(default=0, help_text="Orders the pictures that follow one paragraph.")
    beside = models.BooleanField(default=False, help_text="Added beside the suggestions, so it displaces none.")
    caption = models.TextField(blank=True)
    alt = models.TextField(blank=True)
    alt_generated = models.BooleanField(default=False)
    alt_read = models.BooleanField(default=False, help_text="A person saved the alt text with its field before them.")
    licence_note = models.TextField(blank=True, help_text="Why it may be used despite the policy.")
    licence_seen = models.TextField(blank=True, help_text="The licence that the note is about.")
    undone = models.BooleanField(default=False)
    editor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return f"{self.entry}: {self.state}"


class RevisionNoteManager(models.Manager["RevisionNote"]):
    def get_queryset(self) -> models.QuerySet["RevisionNote"]:
        """A note is always shown with its picture."""
        return super().get_queryset().select_related("entry__image")


class RevisionNote(models.Model):
    """What a revision did to a picture that an editor had put in the book."""

    book = models.ForeignKey("retrieval.Book", models.CASCADE, related_name="revision_notes")
    entry = models.ForeignKey("retrieval.Entry", models.CASCADE, related_name="+")
    section = models.ForeignKey(
        "retrieval.Section", models.CASCADE, null=True, related_name="+", help_text="None if its text is gone."
    )
    text = models.TextField()

    objects = RevisionNoteManager()

    class Meta:
        ordering = ("id",)

    def __str__(self) -> str:
        return self.text
