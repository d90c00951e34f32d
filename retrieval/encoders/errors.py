"""Plain messages for models that cannot be fetched or read."""

from collections.abc import Iterator
from contextlib import contextmanager

from enrich_site.errors import InputError


@contextmanager
def downloading(name: str) -> Iterator[None]:
    """Turn a refusal by the hub, or a lost connection, into a message for the user."""
    from httpx2 import HTTPError

    try:
        yield
    except (OSError, ValueError, HTTPError, RuntimeError) as error:  # Xet transfers raise the last.
        raise InputError(
            f"The model {name} could not be downloaded. Check its name and the "
            f"connection to huggingface.co, then try again. ({_cause(error)})"
        ) from error


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn an unreadable checkpoint into a message for the user."""
    from safetensors import SafetensorError

    try:
        yield
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise InputError(
            f"The model {name} could not be loaded: it is damaged, incomplete or of another kind. ({_cause(error)})"
        ) from error


def _cause(error: Exception) -> str:
    first_line, _, _ = str(error).strip().partition("\n")
    return first_line or type(error).__name__
