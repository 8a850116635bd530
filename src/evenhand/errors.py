"""The errors that users are expected to meet. Each message gives the cause and the remedy."""


class EvenhandError(Exception):
    """An expected failure, which the command prints without a traceback."""

    exit_status = 2


class InputError(EvenhandError):
    """A file, folder, option or name that the user gave cannot be used."""


class ModelError(EvenhandError):
    """The model, or the service behind it, failed."""

    exit_status = 3


class UnsuitedError(InputError):
    """The model cannot take this benchmark. An audit leaves it out and gives this reason."""
