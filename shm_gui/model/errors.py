"""The errors that users meet. Any other exception is a fault in the program."""


class InputError(Exception):
    """Something that the user can put right. The message is one line: the cause, then the cure."""


class NotReady(InputError):
    """A step is still to be done. `action` names the window's action that does it."""

    def __init__(self, message: str, action: str = "") -> None:
        super().__init__(message)
        self.action = action


class Cancelled(Exception):
    """Raised inside long work, by its progress callback, once the user has cancelled it."""
