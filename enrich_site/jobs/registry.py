"""The job functions by name. A worker finds them in the `jobs` module of each feature."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import apps

from enrich_site.errors import InputError

# Takes a `Progress` and the stored arguments, and returns the result as JSON values.
JobFunction = Callable[..., dict[str, Any]]

_functions: dict[str, JobFunction] = {}
_chores: dict[str, Callable[[], None]] = {}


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


def register_chore(name: str, queue_if_needed: Callable[[], None]) -> None:
    """Mark a job as one that nobody asks for. A starting worker calls `queue_if_needed`, and lists leave it out."""
    _chores[name] = queue_if_needed


def chores() -> dict[str, Callable[[], None]]:
    """The function that queues each chore, by the job's name."""
    _import_job_modules()
    return _chores


@cache
def _import_job_modules() -> None:
    """Import `app/jobs.py` and `app/feature/jobs.py` of every app. They register their functions."""
    for app in apps.get_app_configs():
        folder = Path(app.path)
        if (folder / "jobs.py").is_file():
            import_module(f"{app.name}.jobs")
        for module in sorted(folder.glob("*/jobs.py")):
            feature = module.parent.name
            if feature != "models":  # The table of jobs is no job.
                import_module(f"{app.name}.{feature}.jobs")
