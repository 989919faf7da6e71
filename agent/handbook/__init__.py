"""The policy documents: where they come from, how each was read, which rule is in force, and which disagree."""

from agent.handbook.conflicts import Disagreement
from agent.handbook.dates.stated import Stated
from agent.handbook.files import Ending, PolicyFile, once_named
from agent.handbook.handbook import Handbook
from agent.handbook.sections import Policy, PolicySection, readable
from agent.handbook.shelf import Shelf, effects_of
from agent.handbook.uploads import Batch, Kinship, Receipt
from agent.language.labels import label_key, names_in
