"""The job functions by name. A worker finds them in the `jobs` module of each feature."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.apps import apps

from enrich_site.errors import InputError

# Takes a `Progress` and the stored arguments, and returns the result as JSON values.
JobFunction = Callable[..., dict[str, Any]]

_functions: dict[str, JobFunction] = {}


def register(name: str, function: JobFunction) -> None:
    if name in _functions:
        raise ValueError(f"Two jobs are called {name!r}.")
    _functions[name] = function


def function_named(name: str) -> JobFunction:
    if name not in _functions:
        _import_job_modules()
    if name not in _functions:
        raise InputError(f"This version of Enrich has no job called “{name}”.")
    return _functions[name]


@cache
def _import_job_modules() -> None:
    for app in apps.get_app_configs():
        if app.name.startswith("django."):
            continue
        features = [f"{app.name}.{found.name}" for found in pkgutil.iter_modules([app.path]) if found.ispkg]
        for package in [app.name, *features]:
            if find_spec(f"{package}.jobs"):
                import_module(f"{package}.jobs")
