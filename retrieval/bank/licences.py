# ALIAS
from retrieval.licences import *  # noqa: F403
