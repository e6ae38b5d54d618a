"""The errors that trackfit raises on purpose. Their text is plain, and meant for the user."""


class InputError(ValueError):
    """Input that cannot be used. The message gives the fact, the value and the next step."""


class UsageError(InputError):
    """A wrong call: an option or argument that is malformed whatever the data."""
