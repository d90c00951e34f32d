from typing import Any

from rest_framework.serializers import BaseSerializer


def validated(serializer: type[BaseSerializer[Any]], data: Any, **options: Any) -> dict[str, Any]:
    """The cleaned input, or a 400 reply that names each bad field."""
    given = serializer(data=data, **options)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
