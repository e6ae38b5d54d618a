"""The errors that trackfit raises on purpose. Their text is plain, and meant for the user."""

from typing import Literal

type Fault = Literal["outside_picture", "outside_range", "no_object", "same_object", "nothing_moves", "still"]
"""What went wrong, for a front end that has words of its own for it."""


class InputError(ValueError):
    """Input that cannot be used. The message gives the fact, the value and the next step on the command line.

    Parameters
    ----------
    fault
        The kind of failure, where a front end may word it differently.
    **facts
        JSON values that say where it is: `option` names the option at fault, without dashes, and `name` the mark or
        object.
    """

    def __init__(self, message: str, fault: Fault | None = None, **facts: object) -> None:
        super().__init__(message)
        self.fault, self.facts = fault, facts


class UsageError(InputError):
    """A wrong call: an option or argument that is malformed whatever the data."""
