from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A researcher or an editor. Raters have no account: a link is their key. A superuser is an owner."""

    class Role(models.TextChoices):
        RESEARCHER = "researcher"
        EDITOR = "editor"

    role = models.CharField(max_length=12, choices=Role, default=Role.EDITOR)

    @property
    def is_researcher(self) -> bool:
        return self.is_superuser or self.role == self.Role.RESEARCHER
