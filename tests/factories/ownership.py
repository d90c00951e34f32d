from enrich_site.models import User
from enrich_site.ownership import EVERYTHING, Deleter


def site_owner():
    return User.objects.get_or_create(username="site-owner", is_superuser=True)[0]


def agreeing_owner():
    """Someone who may delete anything."""
    return Deleter(site_owner(), EVERYTHING)
