from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm

from enrich_site import limits
from enrich_site.models import User
from enrich_site.models.accounts import fold_name

WINDOW_SECONDS = 15 * 60
FAILURES_PER_NAME_AND_ADDRESS = 10
FAILURES_PER_ADDRESS = 50
FAILURES_PER_NAME = 100


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        name = fold_name(self.cleaned_data.get("username", ""))
        address = limits.client_address(self.request)
        # The tight limit is per address too, so that one stranger cannot lock a researcher out.
        budgets = {
            f"sign-in {name} from {address}": FAILURES_PER_NAME_AND_ADDRESS,
            f"sign-in from {address}": FAILURES_PER_ADDRESS,
            f"sign-in as {name}": FAILURES_PER_NAME,
        }
        if not all(limits.allow(key, limit, WINDOW_SECONDS) for key, limit in budgets.items()):
            raise forms.ValidationError("Too many failed attempts. Try again in 15 minutes.")
        cleaned = super().clean()
        if self.user_cache:
            for key in budgets:
                limits.forgive(key)
        return cleaned


class InviteForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ("username", "role")
        help_texts = {
            "username": "What they sign in with, such as an email address.",
            "role": "Editors import, curate and export books. Researchers also run campaigns.",
        }
