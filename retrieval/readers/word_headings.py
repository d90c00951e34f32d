"""The old place of two names."""

from retrieval.readers.wordml.names import NAMESPACES, W

__all__ = ["NAMESPACES", "W"]
