"""The local reading model as the judge. It reads English only."""

from collections.abc import Sequence

from agent.checking.evidence import Evidence, Judgement, nearest_sentences, shortened_to
from agent.checking.statements import Statement
from agent.language.classifier import probabilities
from agent.prompts import reader as prompts
from agent.records import Claim
from rag.language import is_english
from rag.models import LocalModels

EVIDENCE_CHARS = 1400  # with the claim, within the 512 tokens that the reader takes
LONGEST_CLAIM = 600
ENTAILED, DENIED = 0.5, 0.7


class ReaderJudge:
    def __init__(self, models: LocalModels) -> None:
        self._models = models

    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        return Judgement([self._claim(statement, evidence) for statement in statements])

    def _claim(self, statement: Statement, evidence: Evidence) -> Claim | None:
        text = f"{statement.lead_in} {statement.words}".strip()
        sources = [source for source in evidence.sources if source.n in statement.cites] or evidence.sources
        claim = Claim(text=statement.text)
        for source, sentence in nearest_sentences(text, sources)[:1]:
            claim.source, claim.quote = source.n, sentence
        premise = "\n\n".join(f"{each.heading}\n{each.text}" for each in shortened_to(EVIDENCE_CHARS, text, sources))
        if not (reader := self._models.best_reader()):
            claim.reason = "The local reading model is not available to check the meaning."
        elif not (is_english(text) and is_english(premise)):
            claim.reason = "The local reading model reads only English."
        elif len(text) > LONGEST_CLAIM:
            claim.reason = "This is too long for the local reading model."
        else:
            prompt = prompts.ENTAILED.format(evidence=premise.strip(), text=text)
            replies = reader.first_token([prompt], prompts.ENTAILED_REPLIES)[0]
            if replies[:2].sum() >= ENTAILED:
                claim.verdict, claim.reason = "supported", "The source says this in other words."
            elif replies[3:].sum() >= DENIED:
                claim.verdict, claim.reason = "contradicted", "The source seems to say otherwise."
            elif evidence.message and probabilities("statement", [text], self._models)[0]["remark"] > 0.5:
                return None
            else:
                claim.verdict, claim.reason = "unsupported", "The source does not seem to say this."
        return claim
