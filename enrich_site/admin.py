from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from rest_framework.authtoken import admin as token_admin  # noqa: F401  Registers what is unregistered below.
from rest_framework.authtoken.models import TokenProxy

from enrich_site.models import User

admin.site.site_header = admin.site.site_title = "Enrich"


@admin.register(User)
class PersonAdmin(UserAdmin[User]):
    list_display = ("username", "role", "is_superuser", "is_active", "last_login")
    list_filter = ("role", "is_active")
    fieldsets = ((None, {"fields": ("username", "password", "role", "is_active", "is_staff", "is_superuser")}),)


admin.site.unregister(Group)  # Roles decide access; groups would suggest otherwise.
admin.site.unregister(TokenProxy)  # It would show everybody's API token.
