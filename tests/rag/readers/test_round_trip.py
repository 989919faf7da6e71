"""LibreOffice saves generated policies in each format, and every fact must come back beside its own labels."""

import random

import pytest

from bench.round_trip.converting import FORMATS, convert, find_libreoffice
from bench.round_trip.policies import FEATURES, policy_with
from bench.round_trip.scoring import score

pytestmark = pytest.mark.skipif(not find_libreoffice(), reason="LibreOffice is not installed")

TRAITS = [
    {"running header", "contents page", "tagged"},
    {"justified", "numbered headings", "typed contents"},
    {"condensed", "unstyled headings"},
]
EVERYWHERE = {"tabs", "key list", "second header", "typed contents", "unstyled headings"}
# The features and traits that a format's reader still gets wrong.
MISREAD = {
    "pdf": EVERYWHERE
    | {"cell over a page", "columns", "section rows", "merged down", "turned header", "running header"},
}


@pytest.mark.parametrize("extension", FORMATS)
def test_every_fact_comes_back_beside_its_labels(extension, tmp_path):
    features = [feature for feature in FEATURES if feature not in MISREAD.get(extension, set())]
    policies = {
        str(seed): policy_with(features, traits - MISREAD.get(extension, set()), random.Random(seed))
        for seed, traits in enumerate(TRAITS)
    }
    convert(policies, [extension], tmp_path)
    for name, policy in policies.items():
        result = score(tmp_path / f"{name}.{extension}", policy)
        assert (result.misses, result.unread) == ([], ""), result.path
