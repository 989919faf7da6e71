"""Small models that run on this computer."""

from rag.models.local import LocalModels as LocalModels
