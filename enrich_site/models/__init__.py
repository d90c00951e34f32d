from enrich_site.models.accounts import User
from enrich_site.models.jobs import Job
from enrich_site.models.limits import Tally
from enrich_site.models.ownership import Contribution
from enrich_site.models.sends import Send

__all__ = ["Contribution", "Job", "Send", "Tally", "User"]
