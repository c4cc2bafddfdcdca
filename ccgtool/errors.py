"""Errors that users can act on. Each message names the file, the cause and the remedy."""


class CcgError(ValueError):
    """Bad input, or a job that cannot be done. The command exits with 1."""


class UsageError(CcgError):
    """A wrong call, such as options that contradict each other. The command exits with 2."""
