"""Conversion of a plain result to the public class that extends it."""


def copy_as[Public](public_class: type[Public], plain: object) -> Public:
    """Return a `public_class` that shares the attributes of `plain`, an instance of its base."""
    if isinstance(plain, public_class):
        return plain
    public = object.__new__(public_class)
    vars(public).update(vars(plain))
    return public
