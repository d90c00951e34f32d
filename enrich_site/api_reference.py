"""The summaries on the API's page. Each endpoint's is the first sentence of its own docstring."""

import inspect
from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework.generics import GenericAPIView

# For the actions that a view inherits from Django REST framework, and so has no docstring for.
STANDARD_SUMMARIES = {
    "list": "List {many}",
    "create": "Create one {one}",
    "retrieve": "Read one {one}",
    "update": "Replace one {one}",
    "partial_update": "Change one {one}",
    "patch": "Change one {one}",
    "destroy": "Delete one {one}",
}


class SummarisedSchema(AutoSchema):
    def get_summary(self) -> str:
        action = getattr(self.view, "action", None) or self.method.lower()
        docstring = getattr(self.view, action).__doc__
        if not docstring and action in STANDARD_SUMMARIES and isinstance(self.view, GenericAPIView):
            serializer: Any = self.view.get_serializer_class()
            names = serializer.Meta.model._meta
            return STANDARD_SUMMARIES[action].format(one=names.verbose_name, many=names.verbose_name_plural)
        return _first_sentence(docstring or self.get_description())


def _first_sentence(docstring: str) -> str:
    """As plain text, because the page draws no Markdown in a summary."""
    first_paragraph = inspect.cleandoc(docstring).partition("\n\n")[0]
    text = " ".join(first_paragraph.split()).replace("`", "")
    return text.partition(". ")[0].removesuffix(".")
