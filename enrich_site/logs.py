import logging
import re

PATH_WITH_KEY = re.compile(r"/(join|rate|sign-in/\d+|invitation/\w+)/[^/\s]+")


def hide_keys(record: logging.LogRecord) -> bool:
    """A log filter: Django names the path of a failed request, and some paths are somebody's key."""
    record.msg = PATH_WITH_KEY.sub(r"/\1/…", record.getMessage())
    record.args = ()
    return True
