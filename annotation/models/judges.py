"""Model judges. Nothing here is a participant, task, page or answer, so no count of people's work can include it."""

from django.db import models
from django.urls import reverse

from annotation.models.campaigns import Campaign
from annotation.models.items import Item, ItemPicture


class AllowedAddress(models.Model):
    """A server that the site's owner lets researchers send books and pictures to."""

    url = models.CharField(max_length=300, unique=True)  # without the closing /chat/completions
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.url


class Judge(models.Model):
    """A model that answers a campaign's questions: at an address or, without one, by upload."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=100)
    address = models.CharField(max_length=300, blank=True)  # Never changed, so the key goes nowhere else.
    model = models.CharField(max_length=200, blank=True)
    api_token = models.CharField(max_length=500, blank=True)
    further_sections = models.PositiveIntegerField(default=0)
    # The campaign's, when the judge was added.
    guidelines = models.TextField(blank=True)
    questions = models.JSONField(default=list)
    ready = models.BooleanField(default=False)  # False while its sections are being copied
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["campaign", "name"], name="judge_named_once"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("judges:detail", args=[self.campaign.slug, self.pk])


class JudgeSection(models.Model):
    """A copy of a section for one judge. One without an `item` is a further section, which no rater is offered."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="sections")
    position = models.PositiveIntegerField()  # from 0, in a random order
    item = models.ForeignKey(Item, models.CASCADE, null=True, blank=True, related_name="+")
    key = models.TextField()
    title = models.TextField(blank=True)
    book = models.TextField(blank=True)
    subject = models.TextField(blank=True)
    subsections = models.JSONField(default=list)  # [{"key": ..., "title": ..., "text": ...}]
    finished = models.BooleanField(default=False)  # Its `answers` are written.

    class Meta:
        constraints = (models.UniqueConstraint(fields=["judge", "position"], name="judge_section_once"),)

    def __str__(self) -> str:
        return self.key


class JudgePicture(models.Model):
    """One system's picture in a judge's section."""

    section = models.ForeignKey(JudgeSection, models.CASCADE, related_name="pictures")
    item_picture = models.ForeignKey(ItemPicture, models.CASCADE, null=True, blank=True, related_name="+")
    system = models.TextField()
    subsection = models.TextField()
    position = models.PositiveSmallIntegerField()  # in the subsection, from 1
    image = models.ForeignKey("retrieval.Image", models.PROTECT, related_name="judge_pictures")
    name = models.TextField(blank=True)  # for exports, never for the judge

    def __str__(self) -> str:
        return self.name


class JudgeReply(models.Model):
    """What the judge said to one blind question. These let a job go on where it stopped."""

    section = models.ForeignKey(JudgeSection, models.CASCADE, related_name="replies")
    field = models.CharField(max_length=100)  # its name in the section's plan
    value = models.TextField(blank=True)  # empty: the judge gave no usable answer

    class Meta:
        constraints = (models.UniqueConstraint(fields=["section", "field"], name="judge_reply_once"),)

    def __str__(self) -> str:
        return f"{self.field}: {self.value}"


class JudgeAnswer(models.Model):
    """A finished section's replies, with a row for each system, picture and question as people's answers have."""

    section = models.ForeignKey(JudgeSection, models.CASCADE, related_name="answers")
    system = models.TextField()
    picture = models.ForeignKey(JudgePicture, models.CASCADE, null=True, blank=True, related_name="+")
    question = models.CharField(max_length=50)
    value = models.TextField()
    score = models.FloatField(null=True, blank=True)
    basis = models.CharField(max_length=10)  # as `Answer.basis`

    def __str__(self) -> str:
        return f"{self.question}: {self.value}"
