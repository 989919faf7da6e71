"""Fifty people ask at the same moment, with the default local models."""

from functools import partial

from bench.load.cases import burst

measure = partial(burst, local_models="on")
