"""Every page needs a signed-in user unless it is marked `login_not_required`. These narrow that further."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from enrich_site.models import User

if TYPE_CHECKING:  # Commands and job runners start without loading the REST framework.
    from rest_framework.request import Request

View = TypeVar("View", bound=Callable[..., Any])


def user_of(request: "HttpRequest | Request") -> User:
    """The user of a view that needs one."""
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def _only(test: Callable[[User], bool], view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not test(user_of(request)):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return cast(View, guarded)


def researcher_only(view: View) -> View:
    return _only(lambda user: user.is_researcher, view)


def owner_only(view: View) -> View:
    return _only(lambda user: user.is_superuser, view)
