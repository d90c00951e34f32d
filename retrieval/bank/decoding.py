# ALIAS
from retrieval.pixels.decoding import *  # noqa: F403
