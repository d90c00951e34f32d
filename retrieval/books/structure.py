# ALIAS
from retrieval.readers.structure import *  # noqa: F403
