"""Submitted work. These rows are never changed, though a screener can take their last page back."""

from django.conf import settings
from django.db import models

from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture
from annotation.models.participants import Task


class Page(models.Model):
    """One submitted page: one rater on one system's pictures, or on one pair.

    It counts in results while `task.holds_place`. In the short protocol no such page is shown: each system's is
    written when the task is finished, with an equal share of its time, and `position` only tells them apart.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="pages")
    task = models.ForeignKey(Task, models.CASCADE, related_name="pages", db_index=False)
    system = models.TextField(blank=True)
    position = models.PositiveSmallIntegerField(default=1)  # in the order shown, from 1
    started_at = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True)
    repeated = models.BooleanField(default=False)  # imported: the rater had done it before
    speeding = models.BooleanField(default=False)
    whole_paragraph = models.BooleanField(default=False)
    guess_shown = models.BooleanField(default=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["task", "position"], name="page_once"),)

    def __str__(self) -> str:
        return f"Page {self.position}"


class AnswerQuerySet(models.QuerySet["Answer"]):
    def counted(self) -> "AnswerQuerySet":
        """Without surplus and abandoned work, and without excluded raters."""
        return self.filter(page__task__holds_place=True)


class Answer(models.Model):
    """One question's answer about one picture or, without a picture, about the whole page."""

    class Basis(models.TextChoices):
        OWN = "own"  # given for this row alone
        SHARED = "shared"  # given once, for several rows of this question
        IMPLIED = "implied"  # never asked, because it follows

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="answers", db_index=False)
    page = models.ForeignKey(Page, models.CASCADE, related_name="answers", db_index=False)
    item_picture = models.ForeignKey(ItemPicture, models.RESTRICT, null=True, blank=True, related_name="answers")
    question = models.CharField(max_length=50)
    value = models.TextField()  # several choices are joined by `questions.SEPARATOR`
    score = models.FloatField(null=True, blank=True)  # None: undecided, or not a scored question
    basis = models.CharField(max_length=7, choices=Basis, default=Basis.OWN)
    # Short protocol: the same, within a task, on the rows that one real judgement filled. None if it is implied.
    judgement = models.PositiveIntegerField(null=True, blank=True)

    objects = AnswerQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["page", "item_picture", "question"], name="answer_once"),)
        indexes = (models.Index(fields=["campaign", "id"], name="answers_in_order"),)

    def __str__(self) -> str:
        return f"{self.question}: {self.value}"


class Span(models.Model):
    """Marked words: `text` is the passage's `text[start:end]`, counted in code points."""

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="spans")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()

    class Meta:
        constraints = (models.CheckConstraint(condition=models.Q(start__lt=models.F("end")), name="span_is_not_empty"),)

    def __str__(self) -> str:
        return self.text


class Ruling(models.Model):
    """A researcher's decision on one sentence. A log: the latest row for a sentence stands."""

    item = models.ForeignKey(Item, models.RESTRICT, related_name="rulings")
    sentence = models.PositiveIntegerField()  # index into `Passage.sentences`
    matches = models.BooleanField(null=True)  # None hands the sentence back to the majority
    researcher = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Ruling on sentence {self.sentence}"
