"""The two exceptions, which the compiled module raises too."""


class Error(RuntimeError):
    """The machine could not do what was asked: no memory, or a lost device."""

    __module__ = "trine"


class InputError(Error, ValueError):
    """A file or an argument is wrong, or asks for a feature that Trine lacks."""

    __module__ = "trine"
