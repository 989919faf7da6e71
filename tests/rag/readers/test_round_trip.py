"""LibreOffice saves generated policies in each format, and every fact must come back beside its own labels."""

import random

import pytest

from bench.round_trip.converting import FORMATS, convert, find_libreoffice
from bench.round_trip.policies import FEATURES, policy_with
from bench.round_trip.scoring import score

pytestmark = [pytest.mark.server, pytest.mark.skipif(not find_libreoffice(), reason="LibreOffice is not installed")]

TRAITS = [
    {"running header", "contents page", "tagged"},
    {"justified", "numbered headings", "typed contents"},
    {"condensed", "unstyled headings"},
]


@pytest.mark.parametrize("extension", FORMATS)
def test_every_fact_comes_back_beside_its_labels(extension, tmp_path):
    policies = {
        str(seed): policy_with(list(FEATURES), traits, random.Random(seed)) for seed, traits in enumerate(TRAITS)
    }
    convert(policies, [extension], tmp_path)
    for name, policy in policies.items():
        result = score(tmp_path / f"{name}.{extension}", policy)
        assert (result.misses, result.unread) == ([], ""), result.path
