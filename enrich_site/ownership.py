"""Who may delete work that others can see."""

from enrich_site.models import User


def may_delete(user: User, maker_id: int | None) -> bool:
    """Its maker and the site's owner may. What a command made has no maker, and any researcher may delete it."""
    if user.is_superuser or user.pk == maker_id:
        return True
    return maker_id is None and user.is_researcher
