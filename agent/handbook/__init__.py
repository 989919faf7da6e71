"""The policy documents: where they come from, how each was read, which rule is in force, and which disagree."""

from agent.handbook.batches import Batch
from agent.handbook.conflicts import Disagreement
from agent.handbook.contents import Policy, PolicySection, readable
from agent.handbook.dates.stated import Stated
from agent.handbook.effects import effects_of
from agent.handbook.files import Ending, PolicyFile
from agent.handbook.handbook import Handbook
from agent.handbook.library import Shelf
from agent.handbook.uploads import Kinship, Receipt
from agent.language.labels import label_key, names_in
