from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from rest_framework.authtoken import admin as token_admin  # noqa: F401  Registers what is unregistered below.
from rest_framework.authtoken.models import TokenProxy

from enrich_site.models import User


@admin.register(User)
class PersonAdmin(UserAdmin[User]):
    """Only owners reach it: nobody else has any of Django's permissions."""

    list_display = ("username", "role", "is_superuser", "is_active", "last_login")
    list_filter = ("role", "is_active")
    fieldsets = ((None, {"fields": ("username", "password", "role", "is_active", "is_superuser")}),)


admin.site.unregister(Group)  # Roles decide access; groups would suggest otherwise.
admin.site.unregister(TokenProxy)  # It would make tokens that are not hashed, which do not work.
