from django.db import models
from django.urls import reverse

from retrieval.attribution import author_name
from retrieval.licences import KINDS, Licence, parse_licence

SIZES = {"thumb": 480, "display": 1600}  # longest side, in pixels
ORIGINAL_CAPTIONS = "original"  # the caption set made of the entries' own captions


class Image(models.Model):
    """A picture, identified by the hash of its bytes. Only `store_pictures` makes one."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    extension = models.CharField(max_length=3, help_text="Of the copies we serve: jpg or png.")
    web_ready = models.BooleanField(help_text="The original has no metadata and browsers show it.")
    group = models.CharField(max_length=64, db_index=True, help_text="Shared by near-duplicates.")
    fingerprint = models.BigIntegerField(db_index=True)
    sketch = models.BinaryField()
    blocked = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["sha256"], condition=models.Q(blocked=True), name="blocked_images")]

    def __str__(self) -> str:
        return self.sha256[:12]

    def get_absolute_url(self) -> str:
        return reverse("bank:detail", args=[self.sha256])

    @property
    def thumb_url(self) -> str:
        return reverse("bank:file", args=[self.sha256, "thumb"])

    @property
    def display_url(self) -> str:
        return reverse("bank:file", args=[self.sha256, "display"])

    @property
    def original_path(self) -> str:
        return f"pictures/{self.sha256[:2]}/{self.sha256}"

    def path(self, size: str) -> str:
        """Where the copy of this size is stored. Sizes that would be the same share one file."""
        longest = max(self.width, self.height)
        if self.web_ready and longest <= SIZES[size]:
            return self.original_path
        return f"{self.original_path}-{min(longest, SIZES[size])}.{self.extension}"


class Collection(models.Model):
    class Kind(models.TextChoices):
        UPLOAD = "upload", "Imported"
        BOOK = "book", "A book's own figures"
        WEB = "web", "From the web"

    name = models.CharField(max_length=300)
    slug = models.SlugField(max_length=200, unique=True, allow_unicode=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.UPLOAD)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("bank:list", query={"collection": self.slug})

    @property
    def contribution_key(self) -> str:
        return f"collection:{self.pk}"


class Entry(models.Model):
    """A picture's name, words and credit in one collection."""

    DETAILS = ("caption", "alt", "author", "licence", "source")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="entries")
    image = models.ForeignKey(Image, models.PROTECT, related_name="entries")
    name = models.CharField(max_length=500)
    caption = models.TextField(blank=True)
    alt = models.TextField("alt text", blank=True)
    caption_language = models.CharField(max_length=35, blank=True, default="", help_text="If its source states it.")
    author = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    licence_code = models.CharField(max_length=12, choices=KINDS, default="unknown", db_index=True)
    source = models.TextField(blank=True)
    edited = models.BooleanField(default=False, help_text="Importing again keeps a person's edits.")

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["image", "collection", "name"], name="entry_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def terms(self) -> Licence:
        return parse_licence(self.licence)

    @property
    def author_name(self) -> str:
        return author_name(self.author)

    @property
    def credit(self) -> str:
        """The line to print under the picture."""
        return ", ".join(filter(None, [self.author_name, self.terms.label, self.source]))


class Caption(models.Model):
    """A picture's text in a named caption set."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="captions")
    set_name = models.CharField(max_length=100)
    text = models.TextField()
    generated = models.BooleanField(default=True)
    origin = models.TextField(default="", help_text="The model that wrote it; empty if it was imported.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["set_name", "image"], name="caption_once")]

    def __str__(self) -> str:
        return self.text


class RatingSummary(models.Model):
    """What the raters of finished campaigns said about a picture. `annotation` writes it."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="rating_summary")
    ratings = models.PositiveIntegerField(default=0)
    relevance = models.FloatField(null=True, help_text="Mean, from 1 (irrelevant) to 3.")
    useful = models.FloatField(null=True, help_text="Share of raters who found it useful.")
    broken = models.PositiveIntegerField(default=0)
    unfit = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.ratings} ratings of {self.image_id[:12]}"
