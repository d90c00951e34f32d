"""Raters, the places they hold, and the checks they took."""

import secrets

from django.db import models
from django.urls import reverse

from annotation.models.campaigns import Campaign, new_token
from annotation.models.items import Item


def new_pseudonym() -> str:
    return f"r-{secrets.token_hex(5)}"


class Participant(models.Model):
    class State(models.TextChoices):
        INVITED = "invited"
        ACTIVE = "active"
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"
        DECLINED = "declined"
        ERASED = "erased"

    class Step(models.TextChoices):
        """What comes after consent, in order."""

        QUESTIONNAIRE = "questionnaire"
        GUIDELINES = "guidelines"
        PRACTICE = "practice"
        COMPREHENSION = "comprehension"
        TASKS = "tasks"

    class Flag(models.TextChoices):
        SPEEDING = "speeding"
        IDENTICAL_ANSWERS = "identical_answers"
        WHOLE_PARAGRAPH = "whole_paragraph"
        FAILED_ATTENTION = "failed_attention"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    token = models.CharField(max_length=32, unique=True, default=new_token)  # their only key
    pseudonym = models.CharField(max_length=200, default=new_pseudonym)
    # Identifying: a Prolific id, or the name or address on an invitation.
    external_id = models.CharField(max_length=254, blank=True)
    session_id = models.CharField(max_length=64, blank=True)  # Prolific's submission
    platform_status = models.CharField(max_length=40, blank=True)
    group = models.CharField(max_length=100, blank=True)  # such as "authors"

    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)
    step = models.CharField(max_length=13, choices=Step, default=Step.QUESTIONNAIRE)
    code = models.CharField(max_length=60, blank=True)  # the one they left with
    consent_version = models.PositiveSmallIntegerField(default=0)
    consented_at = models.DateTimeField(null=True, blank=True)
    earlier_consents = models.JSONField(default=list, blank=True)  # [{"version": 1, "at": ...}]
    questionnaire = models.JSONField(default=dict, blank=True)  # {question key: value}
    excluded = models.BooleanField(default=False)  # set through `rating.records`
    exclusion_reason = models.TextField(blank=True)

    # Running totals, so that neither a submit nor the dashboard has to count pages.
    tasks_done = models.PositiveIntegerField(default=0)
    pages_done = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)  # on submitted pages
    fast_pages = models.PositiveIntegerField(default=0)
    whole_paragraphs = models.PositiveIntegerField(default=0)
    failed_checks = models.PositiveIntegerField(default=0)  # attention checks
    last_pattern = models.TextField(blank=True)
    pattern_streak = models.PositiveIntegerField(default=0)
    flags = models.JSONField(default=list, blank=True)  # values of `Flag`
    next_position = models.PositiveIntegerField(default=0)  # where their search for work starts
    has_own_places = models.BooleanField(default=False)  # invited, and outside the items' quotas
    idle_after = models.DateTimeField(null=True, blank=True)  # matters only until their first answer

    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["campaign", "pseudonym"], name="one_per_pseudonym"),
            models.UniqueConstraint(
                fields=["campaign", "external_id"],
                condition=~models.Q(external_id=""),
                name="one_participant_per_person",
            ),
        )

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def is_invited(self) -> bool:
        return bool(self.external_id) and not self.session_id

    @property
    def must_consent(self) -> bool:
        version_in_force = self.campaign.consent_version
        return version_in_force != 0 and version_in_force != self.consent_version

    @property
    def is_at_tasks(self) -> bool:
        return self.step == self.Step.TASKS and not self.must_consent

    @property
    def flag_labels(self) -> list[str]:
        return [flag.replace("_", " ").capitalize() for flag in self.flags]

    @property
    def path(self) -> str:
        """Their personal link, which always opens where they left off."""
        return reverse("rating:work", args=[self.token])


class Task(models.Model):
    """One person's lease on an item, and their unsent work on it.

    `holds_place` alone says whether its pages count. It is false once the lease has run out,
    for surplus work, and while the person is excluded. `rating.allocation` guards it.
    """

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="tasks", db_index=False)
    item = models.ForeignKey(Item, models.RESTRICT, related_name="tasks")
    seat = models.PositiveIntegerField()  # from 0; picks the order of systems
    extra = models.BooleanField(default=False)  # an invited person's place, beyond the quota
    holds_place = models.BooleanField(default=True)
    surplus = models.BooleanField(default=False)  # its place went to someone else
    leased_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)  # set only on a running lease
    finished = models.BooleanField(default=False)  # imported tasks always are

    position = models.PositiveSmallIntegerField(default=1)  # of the page being worked on
    shown_at = models.DateTimeField(null=True, blank=True)
    draft = models.JSONField(default=dict, blank=True)
    draft_sequence = models.PositiveBigIntegerField(default=0)  # of the latest change; 0 before the first
    draft_changes = models.JSONField(default=dict, blank=True)  # {field: the sequence of its latest change}
    # Short protocol: each sent page's {"values", "started_at", "seconds", "speeding"}. Rows wait for the last page.
    sent_pages = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["participant", "item"], name="item_once_per_person"),
            models.UniqueConstraint(
                fields=["item", "seat"],
                condition=models.Q(holds_place=True, extra=False),
                name="one_holder_per_seat",
            ),
            models.UniqueConstraint(
                fields=["participant"],
                condition=models.Q(finished=False),
                name="one_task_at_a_time",
            ),
        )
        indexes = (
            models.Index(
                fields=["expires_at"],
                condition=models.Q(expires_at__isnull=False),
                name="running_leases",
            ),
            models.Index(fields=["item"], condition=models.Q(extra=True), name="extra_places"),
        )

    def __str__(self) -> str:
        return f"Task {self.pk}"

    @property
    def has_answers(self) -> bool:
        return self.position > 1 or bool(self.draft)


class Check(models.Model):
    """One try at the comprehension check, or one attention check."""

    class Kind(models.TextChoices):
        COMPREHENSION = "comprehension"
        ATTENTION = "attention"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="checks")
    kind = models.CharField(max_length=13, choices=Kind)
    number = models.PositiveIntegerField()  # which try, or which of the person's pages; from 1
    answers = models.JSONField(default=dict)
    passed = models.BooleanField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["participant", "kind", "number"], name="check_once"),)

    def __str__(self) -> str:
        return f"{self.kind} check {self.number}"
