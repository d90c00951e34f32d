from retrieval.alignment.aligners.vilt import Vilt

__all__ = ["Vilt"]
