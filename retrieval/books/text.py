# ALIAS
from retrieval.text.plain import *  # noqa: F403
