from enrich_site.models.accounts import User
from enrich_site.models.jobs import Job
from enrich_site.models.limits import Tally

__all__ = ["Job", "Tally", "User"]
