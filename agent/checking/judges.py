"""The two judges of what a claim means: a chat model, and the local reading model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from agent.checking.numbers import numerals, unknown_numbers, with_each_blanked, without_numerals
from agent.checking.statements import Statement
from agent.checking.verifier import Evidence, Judgement, nearest_sentences, shortened_to
from agent.errors import BrokenCall, ModelError
from agent.language.classifier import probabilities
from agent.language.sentences import source_sentences
from agent.language.wording import find_quote, folded
from agent.llm.base import ChatModel, PromptTooLong
from agent.llm.json_reply import objects_in, without_thinking
from agent.llm.prompt import as_data, estimate_tokens, room_for_prompt, source_header
from agent.prompts import judge as prompts
from agent.prompts.reader import BLANK, ENTAILED, ENTAILED_REPLIES, FILL_IN
from agent.records import Claim, Message, ModelCall, Source, Verdict
from rag.documents import without_addresses
from rag.language import is_english
from rag.models import LocalModels

if TYPE_CHECKING:
    from rag.models.runtime import Reader

SHORTEST_QUOTE = 6  # letters; any source holds "the"
LONGEST_REASON = 300
SOURCE_CHARS = (60_000, 20_000, 8000, 4000, 2000, 1000)  # of all sources, tried in turn until the prompt fits
NO_VERDICT = "The chat model gave no verdict that could be used."

# Characters. Together they keep within the 512 tokens that the reader takes.
EVIDENCE_CHARS, LONGEST_CLAIM, CONTEXT_CHARS = 1300, 500, 200
MOST_BLANKS, MOST_OPTIONS = 6, 12
# Probabilities
AFFIRMED, DENIED, UNSURE = 0.5, 0.7, 0.35
RIVAL_POSSIBLE, RIVAL_SURE = 0.4, 0.8
POSSIBLE_REMARK, LIKELY_REMARK, SURE_REMARK = 0.3, 0.5, 0.8


class ChatJudge:
    """One call for all of an answer's statements. The model must quote its evidence."""

    def __init__(self, model: ChatModel) -> None:
        self._model = model

    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        """Ask once, and once more about any statement that got no usable verdict."""
        decided: dict[Statement, Claim | None] = {}
        calls: list[ModelCall] = []
        note = NO_VERDICT
        for reminder in ("", prompts.AGAIN):
            if not (waiting := [statement for statement in statements if statement not in decided]):
                break
            try:
                completion = self._model.complete(self._messages(waiting, answer, evidence, reminder), prompts.SCHEMA)
            except ModelError as error:
                calls += error.calls if isinstance(error, BrokenCall) else []
                note = f"The chat model could not check: {error}"
                if isinstance(error, PromptTooLong):  # the refusal may have named the window
                    continue
                break
            calls += completion.calls
            for number, entry in _entries(completion.text, len(waiting)).items():
                claim = _claim(waiting[number - 1], entry, evidence)
                if claim is None or claim.verdict != "unchecked":
                    decided[waiting[number - 1]] = claim
        claims = [decided.get(statement, Claim(text=statement.text, reason=NO_VERDICT)) for statement in statements]
        return Judgement(claims, calls, [note] if len(decided) < len(statements) else [])

    def _messages(self, waiting: Sequence[Statement], answer: str, evidence: Evidence, reminder: str) -> list[Message]:
        window = self._model.window()
        for room in SOURCE_CHARS:
            sources = shortened_to(room, f"{evidence.message} {answer}", evidence.sources)
            conversation = [*(turn[: room // 4] for turn in evidence.background), evidence.message]
            parts = {
                prompts.SOURCES: [f"{source_header(source)}\n{source.text}\n" for source in sources] or [""],
                prompts.RESULTS: [*evidence.tool_results, *evidence.sums],
                prompts.CONVERSATION.format(today=f"{evidence.today:%A} {evidence.today}"): conversation,
                prompts.REPLY: [answer],
                prompts.STATEMENTS: [f"{number}. {each.text}" for number, each in enumerate(waiting, 1)],
            }
            shown = [name + "\n" + as_data("\n".join(lines).strip()) for name, lines in parts.items() if lines]
            request = "\n\n".join([*shown, reminder]).strip()
            if window is None or estimate_tokens(prompts.RULES + request) <= room_for_prompt(window):
                return [Message(role="system", content=prompts.RULES), Message(role="user", content=request)]
        # A server may cut a long prompt in silence.
        raise ModelError("The answer and its sources do not fit into its context window.")


def _entries(reply: str, count: int) -> dict[int, dict[str, Any]]:
    """Each verdict is read by itself, so a reply that is cut short still gives its whole ones."""
    numbers = {str(number): number for number in range(1, count + 1)}
    return {
        numbers[str(entry.get("claim"))]: entry
        for _, entry in objects_in(without_thinking(reply), most=4 * count + 1)
        if isinstance(entry, dict) and str(entry.get("claim")) in numbers and entry.get("verdict") in prompts.VERDICTS
    }


def _claim(statement: Statement, entry: dict[str, Any], evidence: Evidence) -> Claim | None:
    """A claim is `supported` only with a quote that code finds in a source or a result."""
    if entry["verdict"] == prompts.NO_CLAIM:
        return None
    said, reason = (str(entry.get(key) or "") for key in ("quote", "reason"))
    claim = Claim(text=statement.text, verdict=entry["verdict"], reason=reason[:LONGEST_REASON])
    for source in sorted(evidence.sources, key=lambda source: source.n not in statement.cites):
        if quote := _found(said, source.plain) or _found(said, f"{source_header(source)}\n{source.text}"):
            claim.source, claim.quote = source.n, quote
            return claim
    if claim.failed or any(_found(said, result) for result in (*evidence.tool_results, *evidence.sums)):
        return claim
    return Claim(text=statement.text)


def _found(quote: str, text: str) -> str:
    found = find_quote(quote, text)
    return found if len(folded(found)) >= min(SHORTEST_QUOTE, len(folded(text))) else ""


def remark_probabilities(statement: Statement, models: LocalModels) -> list[float]:
    """Return the probability of stating no rule, as courtesy does, for the whole statement and then each clause."""
    return [labels["remark"] for labels in probabilities("statement", [statement.in_full, *statement.clauses], models)]


def allowing_for_remark(claim: Claim, remark: float) -> Claim:
    """Leave a failed claim `unchecked` if it may be a remark, which no source would hold."""
    if claim.failed and remark > (POSSIBLE_REMARK if claim.verdict == "unsupported" else LIKELY_REMARK):
        return claim.model_copy(update={"verdict": "unchecked", "reason": f"{claim.reason} It may state no rule."})
    return claim


class ReaderJudge:
    """It reads English only."""

    def __init__(self, models: LocalModels) -> None:
        self._models = models

    def judge(self, statements: Sequence[Statement], answer: str, evidence: Evidence) -> Judgement:
        """Judge each statement by itself. Only an answer, which has the asker's message, may hold remarks."""
        if not evidence.message:
            return Judgement([self._claim(statement, evidence) for statement in statements])
        lead_ins = {statement.lead_in for statement in statements}
        return Judgement([None if each.words in lead_ins else self._in_answer(each, evidence) for each in statements])

    def _in_answer(self, statement: Statement, evidence: Evidence) -> Claim | None:
        if statement.start == 0 and len(statement.words.split()) == 1:  # such as "Yes.", which looks like a remark
            return Claim(text=statement.text, reason="The local reading model cannot judge a one-word answer.")
        remark = min(remark_probabilities(statement, self._models))
        return None if remark >= SURE_REMARK else allowing_for_remark(self._claim(statement, evidence), remark)

    def _claim(self, statement: Statement, evidence: Evidence) -> Claim:
        text = without_addresses(statement.in_full)
        sources = [source for source in evidence.sources if source.n in statement.cites] or evidence.sources
        premise, rival = _premise(text, sources, evidence), ""
        claim = Claim(text=statement.text)
        if not premise:
            claim.verdict, claim.reason = "unsupported", "There is no source for this."
        elif not (reader := self._models.best_reader()):
            claim.reason = "The local reading model is not available to check the meaning."
        elif not (is_english(text) and is_english(premise)):
            claim.reason = "The local reading model reads only English."
        elif len(text) > LONGEST_CLAIM or len(premise) > EVIDENCE_CHARS + LONGEST_CLAIM:
            claim.reason = "This is too long for the local reading model."
        else:
            claim.verdict, claim.reason = _entailment(reader, premise, text)
            if claim.verdict == "supported":
                probability, written, rival = _likeliest_rival(reader, premise, text, evidence.message)
                if rival:
                    claim.verdict = "contradicted" if probability >= RIVAL_SURE else "unchecked"
                    claim.reason = f"The source seems to give {rival} where this has {written}."
        nearest = nearest_sentences(without_numerals(text) if claim.failed else text, sources)
        for source, sentence in sorted(nearest, key=lambda found: rival not in numerals(found[1]))[:1]:
            claim.source, claim.quote = source.n, sentence
        return claim


def _premise(text: str, sources: Sequence[Source], evidence: Evidence) -> str:
    """Return what the reader may take as true: the sources and, for a draft, the sentence's own remarks."""
    plain = [source.model_copy(update={"text": without_addresses(source.plain)}) for source in sources]
    sections = [f"{each.heading}\n{each.text}".strip() for each in shortened_to(EVIDENCE_CHARS, text, plain)]
    given = evidence.sums if evidence.message else evidence.background
    return "\n\n".join([*sections, *given]) if sections else ""


def _entailment(reader: "Reader", premise: str, text: str) -> tuple[Verdict, str]:
    replies = reader.first_token([ENTAILED.format(evidence=premise, text=text)], ENTAILED_REPLIES)[0]
    yes, no = replies[:2].sum(), replies[3:].sum()
    if yes >= AFFIRMED:
        return "supported", "The source says this in other words."
    if no >= DENIED:
        return "contradicted", "The source seems to say otherwise."
    if yes >= UNSURE > no:
        return "unchecked", "The local reading model is not sure that the source says this."
    return "unsupported", "The source does not seem to say this."


def _likeliest_rival(reader: "Reader", premise: str, text: str, message: str) -> tuple[float, str, str]:
    """Have the reader fill in each number. Return the probability of another one, the number, and that other.

    Entailment overlooks one wrong number among right ones, and a number that is right for other people.
    """
    blanks, options = with_each_blanked(text, BLANK), numerals(premise)
    if len(options) < 2 or (len(blanks) < 2 and not message):
        return 0, "", ""
    # The reader would copy a number from a question.
    facts = [sentence for sentence in source_sentences(message) if not sentence.endswith("?")]
    context = (" ".join(facts) or without_numerals(message))[-CONTEXT_CHARS:]
    found = [(0.0, "", "")]
    for written, blanked in blanks[:MOST_BLANKS]:
        rivals = unknown_numbers("; ".join(options), [written])[:MOST_OPTIONS]
        if unknown_numbers(written, options) or not rivals:  # the asker's own, or one that the source spells out
            continue
        shown = [option for option in options if option in rivals or not unknown_numbers(option, [written])]
        listed = "\n".join(f"- {option}" for option in shown)
        prompt = FILL_IN.format(evidence=premise, text=f"{context} {blanked}".strip(), options=listed)
        odds = dict(zip(shown, reader.first_token([prompt], shown)[0].tolist(), strict=True))
        own = max(odds[option] for option in shown if option not in rivals)
        # Numbers that start with the same token tie, and so tell nothing.
        found += [(odds[rival], written, rival) for rival in rivals if odds[rival] != own]
    return max(found) if max(found)[0] >= RIVAL_POSSIBLE else found[0]
