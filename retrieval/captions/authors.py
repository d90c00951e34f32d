"""Who made each caption set and ClipCap model, and so who may delete it."""

from enrich_site.errors import InputError
from enrich_site.models import User
from enrich_site.ownership import Deleter, contributed_work, forget_contributions, note_contribution
from retrieval.models.images import Caption


def note_set_author(name: str, user: User) -> None:
    note_contribution(f"captions:{name}", user.pk, existed=Caption.objects.filter(set_name=name).exists())


def check_set_import(name: str, user: User) -> None:
    """An import replaces the texts that a set has, so it must not go into a colleague's."""
    if not Caption.objects.filter(set_name=name).exists():
        return
    for work in contributed_work(f"captions:{name}", "captions"):
        if work.maker not in (None, user.username):
            raise InputError(f"The set “{name}” holds {work}. Choose another name.")


def check_set_deletion(name: str, deleter: Deleter) -> None:
    deleter.check(f"the set “{name}”", contributed_work(f"captions:{name}", "captions"))


def forget_set_authors(name: str) -> None:
    forget_contributions(f"captions:{name}")


def note_clipcap_author(name: str, user: User) -> None:
    """Call when the name is free."""
    forget_contributions(f"clipcap:{name}")
    note_contribution(f"clipcap:{name}", user.pk, existed=False)


def check_clipcap_deletion(name: str, deleter: Deleter) -> None:
    deleter.check(f"the ClipCap “{name}”", contributed_work(f"clipcap:{name}", "a model"))
