class InputError(Exception):
    """Something the user can put right. The message names the file or value and the cause."""


class TooLargeError(InputError):
    """A request is past a limit of size."""


class BusyError(InputError):
    """The same request may succeed in a moment."""
