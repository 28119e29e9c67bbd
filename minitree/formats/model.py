"""Pickles of release 207bb77 call `minitree.formats.model.from_model`, so it must exist."""

from minitree.api.models import unpickled

from_model = unpickled
