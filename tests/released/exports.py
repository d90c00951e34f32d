"""Reading exports, and comparing them with what a release exported."""

import csv
import io
import json


def read_export(reply):
    """The rows of a CSV or JSON Lines reply, or a JSON reply's value."""
    assert reply.is_success, f"{reply.url}: {reply.text}"
    text = reply.content.decode("utf-8-sig")
    if "csv" in reply.headers["Content-Type"]:
        return list(csv.DictReader(io.StringIO(text, newline="")))
    if reply.url.path.endswith(".jsonl"):
        return [json.loads(line) for line in text.split("\n") if line]
    return json.loads(text)


def differences(old, new, place):
    """Yield (place, old value, new value) for whatever `new` has lost or changed. New keys are no difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "(missing)"), f"{place} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for old_item, new_item in zip(old, new, strict=True):
            yield from differences(old_item, new_item, place)
    elif old != new:
        yield place, old, new
