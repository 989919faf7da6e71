"""Fifty people ask at the same moment, with local models off."""

from functools import partial

from bench.load.cases import burst

measure = partial(burst, local_models="off")
