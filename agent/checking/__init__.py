"""Check the claims of an answer or a draft: citations and numbers by code, and meaning by a model."""

from agent.checking.draft import MAX_DRAFT_CHARS, DraftCheck
from agent.checking.verifier import Judgement
