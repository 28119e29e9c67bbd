"""Selection of the output language for a model."""

from contextlib import AbstractContextManager

from minitree.i18n.context import use_language
from minitree.training.model import Model
from minitree.training.options import validate_options


def use_model_language(
    model: Model | None, language: str | None = None
) -> AbstractContextManager[None]:
    """Return a context that activates `language`, or else the one that `model` was fitted with.

    If both are None, the active language is kept.
    """
    validate_options({"language": language})
    return use_language(language or (model.language if model else None))
