"""Errors whose message is meant for the user, as one line."""


class VmmrError(Exception):
    """The job failed for a reason that the message names (exit status 1)."""


class UsageError(VmmrError):
    """An argument or setting is wrong (exit status 2)."""


class NewerFormat(VmmrError):
    """A later release wrote this. Unlike a damaged file, it must not be replaced."""


class BusyError(VmmrError):
    """Another run of the same stage holds the workspace."""
