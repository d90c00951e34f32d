class InputError(Exception):
    """Something the user can put right. The message names the file or value and the cause."""
