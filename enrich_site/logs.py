import logging
import re


def hide_keys(record: logging.LogRecord) -> bool:
    """A log filter: Django names the path of a failed request, and some paths are somebody's key."""
    record.msg, record.args = (
        re.sub(r"/(join|rate|sign-in/\d+|invitation/\w+)/[^/\s]+", r"/\1/…", record.getMessage()),
        (),
    )
    return True
