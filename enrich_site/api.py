from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from enrich_site.models import User
from enrich_site.ownership import EVERYTHING

OTHERS_WORK = OpenApiParameter(
    "others_work", enum=[EVERYTHING], description="Lets an owner of the site delete what other people made too."
)


class IsResearcher(BasePermission):
    message = "Only researchers may do this."

    def has_permission(self, request: Request, view: object) -> bool:
        return isinstance(request.user, User) and request.user.is_researcher


def validated(serializer: type[BaseSerializer[Any]], data: Any, **options: Any) -> dict[str, Any]:
    """The cleaned input, or a 400 reply that names each bad field."""
    given = serializer(data=data, **options)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
