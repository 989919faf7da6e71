"""Small models that run on this computer."""

from rag.models.local import LocalModels

__all__ = ["LocalModels"]
