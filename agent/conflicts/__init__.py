"""Find passages that state different rules on the same matter."""

from agent.conflicts.disagreement import Disagreement
from agent.conflicts.find import rivals, scan

__all__ = ["Disagreement", "rivals", "scan"]
