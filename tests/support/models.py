"""The real local models, for the tests that need them."""

import pytest

from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, RERANKER


def real_models(*needed):
    """Skips, giving the reason, unless each needed catalogue entry (by default, those of English search) loads."""
    models = LocalModels("on")
    for model in needed or (ENGLISH, RERANKER):
        if models.get(model) is None:
            pytest.skip(models.task(model).problem)
    return models
