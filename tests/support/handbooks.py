from agent.handbook import Handbook
from agent.library.files import passages_in
from agent.library.shelves import SAMPLE


def handbook_in(folder=SAMPLE, models=None):
    return Handbook(passages_in(folder), models)
