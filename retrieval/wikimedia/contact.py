"""The contact address that Wikimedia requires. No request goes to any source of pictures before it is given."""

from django import forms
from django.conf import settings
from django.core.validators import URLValidator, validate_email

from enrich_site.errors import InputError
from enrich_site.models import User
from retrieval.models.web import WebContact

THE_ONLY_ROW = 1
WHAT_IS_SENT = (
    "To find pictures, Enrich sends a book's headings and key terms to Wikipedia and Wikimedia Commons. "
    "It sends no paragraphs and no files. "
    "Words that you type into a search of the web go to those two and to Openverse. "
    "A picture that you take from Openverse is fetched from the site that holds it. "
    "The contact address goes to Wikimedia alone, with every request from this site."
)


class NoContactError(InputError):
    def __init__(self) -> None:
        super().__init__("Wikimedia asks for a contact address first. Give one under Find pictures, on a book's page.")


class ContactForm(forms.Form):
    """Show it with `retrieval/picture_sources/_contact_fields.html`, which says which words go where."""

    what_is_sent = WHAT_IS_SENT
    address = forms.CharField(
        label="Contact address",
        max_length=200,
        help_text="Your e-mail address or web site. Wikimedia requires it of every program, to get in touch if needed.",
    )

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        validate = URLValidator(schemes=["http", "https"]) if "://" in address else validate_email
        try:
            validate(address)
        except forms.ValidationError:
            raise forms.ValidationError("Give an e-mail address, or a web address that starts with https://.") from None
        return address


def has_contact() -> bool:
    """Whether requests may be sent."""
    return bool(settings.WIKIMEDIA_CONTACT) or WebContact.objects.exists()


def contact_address() -> str:
    """The operator's setting, or else the stored address. Raises `NoContactError` if there is neither."""
    if settings.WIKIMEDIA_CONTACT:
        return settings.WIKIMEDIA_CONTACT
    stored = WebContact.objects.first()
    if stored is None:
        raise NoContactError
    return stored.address


def give_contact(address: str, user: User) -> None:
    """Store the address of a person who was shown `WHAT_IS_SENT`. If one is stored already, that one stays."""
    details = {"address": address, "told": WHAT_IS_SENT, "given_by": user}
    WebContact.objects.get_or_create(pk=THE_ONLY_ROW, defaults=details)


def change_contact(contact: WebContact, address: str, owner: User) -> None:
    contact.address = address
    contact.told = WHAT_IS_SENT
    contact.given_by = owner
    contact.save()
