# ALIAS
from retrieval.text.references import *  # noqa: F403
