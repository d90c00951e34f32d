"""A campaign and its settings. The wording fields hold what `TaskKind.default_settings` describes."""

import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.module_loading import import_string


def new_token() -> str:
    return secrets.token_urlsafe(18)


def new_code() -> str:
    """Eight characters that are hard to misread."""
    return "".join(secrets.choice("ACDEFHJKMNPRTWXY3479") for _ in range(8))


def kind_choices() -> list[tuple[str, str]]:
    return [(name, name.capitalize()) for name in settings.TASK_KINDS]


def language_choices() -> list[tuple[str, str]]:
    return list(settings.LANGUAGES)


class Campaign(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Recruitment(models.TextChoices):
        LINK = "link", "Open link"
        INVITATION = "invitation", "Personal invitation"
        PROLIFIC = "prolific", "Prolific"

    class Protocol(models.TextChoices):
        SHORT = "short", "Short: each different picture is judged once"
        PAPER = "paper", "The paper’s: each system’s set is judged in full"

    slug = models.SlugField(max_length=100, unique=True)
    name = models.CharField(max_length=200)  # Raters never see it: it may name the systems.
    kind = models.CharField(max_length=40, choices=kind_choices, default="rating")
    state = models.CharField(max_length=6, choices=State, default=State.DRAFT)
    imported = models.BooleanField(default=False)
    items_ready = models.BooleanField(default=True)  # False while a draft's items are being prepared
    researchers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="campaigns", blank=True)

    # What was chosen (sections, runs, sampling), so that a draft can be edited and copied.
    design = models.JSONField(default=dict, blank=True)
    seed = models.PositiveIntegerField(default=0)
    # Rating only: [{"name": ..., "signature": ...}]. Pictures and pages refer to the names.
    systems = models.JSONField(default=list, blank=True)
    # {"question": key, "systems": [name, name]}, fixed before launch.
    primary_comparison = models.JSONField(default=dict, blank=True)
    # New rating campaigns start as short. Other kinds, and imported ratings, store each answer as it was given.
    protocol = models.CharField(max_length=5, choices=Protocol, default=Protocol.PAPER)
    raters_per_item = models.PositiveSmallIntegerField(default=3)
    items_per_rater = models.PositiveIntegerField(default=1)  # 0: as many as are left
    lease_minutes = models.PositiveIntegerField(default=45)  # counted from the last activity
    show_guess = models.BooleanField(default=False)

    language = models.CharField(max_length=10, choices=language_choices, blank=True)  # Empty: that of the text.
    text_language = models.CharField(max_length=35, blank=True)  # found when the items are stored, if it can be
    guidelines = models.TextField(blank=True)  # Markdown
    questions = models.JSONField(default=list, blank=True)
    questionnaire = models.JSONField(default=list, blank=True)
    comprehension = models.JSONField(default=list, blank=True)
    attention_checks = models.JSONField(default=list, blank=True)
    practice = models.JSONField(default=dict, blank=True)
    practice_image = models.ForeignKey(  # None: the built-in drawing
        "retrieval.Image", models.PROTECT, null=True, blank=True, related_name="+"
    )
    consent_version = models.PositiveSmallIntegerField(default=0)  # 0: no consent is asked

    recruitment = models.CharField(max_length=10, choices=Recruitment, default=Recruitment.LINK)
    token = models.CharField(max_length=32, unique=True, default=new_token)
    completion_code = models.CharField(max_length=40, default=new_code)
    screen_out_code = models.CharField(max_length=40, default=new_code)
    no_consent_code = models.CharField(max_length=40, default=new_code)
    reward = models.DecimalField(max_digits=8, decimal_places=2, default=0)  # per participant
    currency = models.CharField(max_length=3, default="GBP")
    expected_minutes = models.PositiveIntegerField(default=0)

    revision = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    launched_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    settled_at = models.DateTimeField(null=True, blank=True)  # when it stopped itself
    # Set at launch: its final test allows for the looks taken while it ran. Imports and older results have none.
    sequential = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.CheckConstraint(condition=models.Q(raters_per_item__gte=1), name="campaign_wants_raters"),
        )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaigns:detail", args=[self.slug])

    @property
    def task_kind(self) -> Any:
        """Its `TaskKind`, for templates. Python code calls `tasks.kind.kind_of`, which has the type."""
        return import_string(settings.TASK_KINDS[self.kind])()

    @property
    def is_short(self) -> bool:
        return self.protocol == self.Protocol.SHORT

    @property
    def entry_path(self) -> str:
        return reverse("rating:enter", args=[self.token])

    @property
    def raters_language(self) -> str:
        """The code of the language that raters' pages are in. English stands in for one that has no catalogue."""
        wanted = self.language or self.text_language
        return wanted if wanted in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE

    @property
    def system_names(self) -> list[str]:
        return [system["name"] for system in self.systems]

    @property
    def overlap(self) -> int:
        """How many of the first items have one place more than `raters_per_item`."""
        return int(self.design.get("overlap", 0))

    def places_on(self, position: int) -> int:
        """How many raters the item at this position is to get."""
        return self.raters_per_item + (position < self.overlap)

    @property
    def is_stopping(self) -> bool:
        """Whether it has stopped itself, and waits for those who are at work."""
        return self.state == self.State.PAUSED and self.settled_at is not None

    @property
    def watches_primary_comparison(self) -> bool:
        """Whether new answers can stop it, or decide how its stop ends."""
        is_running = self.state == self.State.OPEN or self.is_stopping
        return is_running and bool(self.design.get("stop_when_settled"))

    def data_version(self) -> str:
        """Changes whenever the counted answers do, so it can key a cache."""
        pages = self.participants.aggregate(pages=models.Sum("pages_done"))["pages"]
        return f"{self.token}.{self.revision}.{pages or 0}"

    def mark_changed(self) -> None:
        """Call after changing answers in any other way than a rater's submit."""
        Campaign.objects.filter(pk=self.pk).update(revision=models.F("revision") + 1)
        self.refresh_from_db(fields=["revision"])

    def set_consent(self, text: str) -> None:
        """Changed wording is a new version, which everyone still working is asked about."""
        latest = self.consents.order_by("version").last()
        if text and (latest is None or latest.text != text):
            version = latest.version + 1 if latest else 1
            latest = self.consents.create(version=version, text=text)
        self.consent_version = latest.version if text and latest else 0
        self.save(update_fields=["consent_version"])


class Consent(models.Model):
    """One version of the consent form. Its text is written by `Campaign.set_consent`, and never changed."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="consents")
    version = models.PositiveSmallIntegerField()
    text = models.TextField()  # Markdown
    # Both are set when a rater first sees this version: see `rating.consent`.
    language = models.CharField(max_length=10, blank=True)  # of the page around it
    translation = models.TextField(blank=True)  # what raters read in place of `text`, if anything
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["campaign", "version"], name="one_text_per_version"),)

    def __str__(self) -> str:
        return f"Consent, version {self.version}"


class ProlificStudy(models.Model):
    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="prolific")
    study_id = models.CharField(max_length=64, blank=True)
    api_token = models.CharField(max_length=255, blank=True)
    synced_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.study_id
