from retrieval.alignment.aligners import chooser

__all__ = ["chooser"]
