"""The part of a job's result that is too large for its row, such as a whole ranking.

A job saves it here, and names the file in its result as `result_file`. Only the API's reply for that one job reads it.
"""

import hashlib
import json
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage


def save_result_file(values: dict[str, Any]) -> str:
    """Store JSON values, and return the file's name. It depends on them alone, so a repeated job leaves one file."""
    content = json.dumps(values).encode()
    name = f"job-results/{hashlib.sha256(content).hexdigest()}.json"
    return default_storage.save(name, ContentFile(content))


def whole_result(result: dict[str, Any] | None) -> dict[str, Any] | None:
    """A job's stored result, with the values of its `result_file` in place of that name."""
    if result is None or "result_file" not in result:
        return result
    whole = dict(result)
    with default_storage.open(whole.pop("result_file")) as file:
        whole.update(json.load(file))
    return whole
