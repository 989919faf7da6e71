"""Find passages that state different rules on the same matter."""

from agent.handbook.conflicts.disagreement import Disagreement
from agent.handbook.conflicts.find import prepare_rivals, rivals, scan
