from tests.factories.wikipedia import wikipedia

__all__ = ["wikipedia"]
