import unicodedata
from typing import Any, ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.core.exceptions import ValidationError
from django.db import models


def fold_name(name: str) -> str:
    """The same text for names that differ only in letter case. SQLite could do this for ASCII alone."""
    return unicodedata.normalize("NFKC", name).casefold()


class PeopleManager(UserManager["User"]):
    def named(self, name: str) -> "User | None":
        """The account with exactly this name, or else with this name in other letter case."""
        return self.filter(username=name).first() or self.filter(folded_name=fold_name(name)).first()

    def get_by_natural_key(self, username: str | None) -> "User":
        user = self.named(username or "")
        if user is None:
            raise User.DoesNotExist
        return user


class User(AbstractUser):
    """A researcher or an editor. Raters have no account: a link is their key. A superuser is an owner."""

    class Role(models.TextChoices):
        RESEARCHER = "researcher"
        EDITOR = "editor"

    role = models.CharField(max_length=12, choices=Role, default=Role.EDITOR)
    # None only where an upgrade found an older account with the same folded name. This one needs its exact name.
    folded_name = models.TextField(unique=True, null=True, editable=False)
    password_link_made_at = models.DateTimeField(null=True, editable=False)
    api_token_changed_at = models.DateTimeField(null=True, editable=False)

    objects: ClassVar[PeopleManager] = PeopleManager()

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding or self.folded_name is not None or self._namesake() is None:
            self.folded_name = fold_name(self.username)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        keeps_its_name = User.objects.filter(pk=self.pk, username=self.username).exists()
        namesake = self._namesake()
        if namesake and not keeps_its_name:
            raise ValidationError({"username": f"{namesake.username} has an account already."})

    @property
    def is_researcher(self) -> bool:
        return self.is_superuser or self.role == self.Role.RESEARCHER

    def _namesake(self) -> "User | None":
        return User.objects.filter(folded_name=fold_name(self.username)).exclude(pk=self.pk).first()
