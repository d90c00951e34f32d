from tests.factories.wikipedia import wikipedia
from tests.web_stand_in.fixtures import serve_web

__all__ = ["serve_web", "wikipedia"]
