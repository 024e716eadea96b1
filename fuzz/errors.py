"""The error that is the user's to fix."""


class UserError(Exception):
    """Bad usage, bad input or an unusable target. The message names the cause and the next step."""


class BadInput(UserError):
    """The fault lies in one file or chunk, which the message names."""
