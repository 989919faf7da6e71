"""Take what is asked, with its situation, out of an e-mail's greeting, pleasantries and signature."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from agent.answering.people.courtesy import courtesy_of
from agent.answering.quotes.shape import asks
from agent.language.follow_up import is_follow_up
from rag.language import is_english
from rag.models import LocalModels
from rag.sentences import sentences
from rag.tokens import words

SHORT_LINE = 6  # words, of a greeting or a sign-off
LIKELY = 0.5  # courtesy, where the layout leads one to expect it
SURE = 0.7
CERTAIN = 0.85
PAUSES = (": ", ", ", " - ", " – ", " — ", "! ")  # a lead-in ends at one
STOPS = (".", "?", "!", ":")

Courtesy = Callable[[str], float]


def asked_in(message: str, models: LocalModels) -> str:
    """In the writer's own words. A message with nothing to leave out, or nothing else, comes back as it is."""
    lines = _lines(message)
    if len(lines) < 2 and len(sentences(message)) < 2 and not any(pause in message for pause in PAUSES):
        return message
    english = is_english(message)
    embedder = models.embedder(multilingual=not english)
    courtesy = cache(lambda text: courtesy_of([text], embedder, english)[0])

    body = _before_signature(lines[1:] if _is_greeting(lines, courtesy) else lines, courtesy)
    enough = SURE if body == lines else LIKELY
    said = [sentence for line in body for sentence in sentences(line)]
    trimmed = (_after_lead_in(sentence, courtesy, enough) for sentence in said)
    kept = [
        sentence
        for sentence, following in pairwise([*trimmed, ""])
        # "Can I keep them?" needs the sentence before it, however friendly that sounds.
        if not _is_polite(sentence, courtesy, CERTAIN if asks(following) and is_follow_up(following) else enough)
    ]
    if not kept or (body == lines and kept == said):
        return message
    return " ".join(kept)


def _lines(message: str) -> list[str]:
    """A sentence that the mail program wrapped is put together again."""
    lines: list[str] = []
    for before, line in zip(["", *message.splitlines()], map(str.strip, message.splitlines()), strict=False):
        if line and len(words(before)) > SHORT_LINE and not lines[-1].endswith(STOPS):
            lines[-1] += f" {line}"
        elif line:
            lines.append(line)
    return [_unnumbered(line) for line in lines]


def _unnumbered(line: str) -> str:
    """A question's number is not one of the writer's figures."""
    number, _, rest = line.partition(" ")
    return rest if number[:-1].isdigit() and number[-1] in ".)" and "?" in rest else line


def _is_short(line: str) -> bool:
    return len(words(line)) <= SHORT_LINE and "?" not in line


def _is_greeting(lines: Sequence[str], courtesy: Courtesy) -> bool:
    """A name can hide the likeness, but not the comma with a new sentence below it."""
    if len(lines) < 2 or not _is_short(lines[0]) or len(sentences(lines[0])) > 1:
        return False
    return (lines[0].endswith(",") and lines[1][0].isupper()) or _is_polite(lines[0], courtesy, LIKELY)


def _before_signature(lines: list[str], courtesy: Courtesy) -> list[str]:
    """It starts at a sign-off or, with none, is the closing lines of names. A postscript stays."""
    first_question = next((n for n, line in enumerate(lines) if "?" in line or asks(line)), 0)
    for n, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        signs = [line.endswith(","), not after or _is_name(after)]
        if n > first_question and _is_short(line) and (all(signs) or (any(signs) and courtesy(line) > LIKELY)):
            return [*lines[:n], *(each for each in lines[n:] if "?" in each.split("://")[0] or _is_postscript(each))]
    end, listing = len(lines), any(line.endswith(":") for line in lines)
    while not listing and end - 1 > first_question and _is_name(lines[end - 1]):
        end -= 1
    return lines[:end]


def _is_postscript(line: str) -> bool:
    return line.split()[0].replace(".", "").rstrip(":").upper() == "PS"


def _is_name(line: str) -> bool:
    return _is_short(line) and line.istitle() and line[0].isalpha() and not line.endswith(STOPS)


def _is_polite(sentence: str, courtesy: Courtesy, enough: float) -> bool:
    """Losing a question costs more than keeping a "How are you?"."""
    if "?" in sentence or asks(sentence):
        return len(words(sentence)) <= SHORT_LINE and courtesy(sentence) > SURE
    return courtesy(sentence) > enough


def _after_lead_in(sentence: str, courtesy: Courtesy, enough: float) -> str:
    """Without a polite opening such as "Quick question:"."""
    for at in sorted(sentence.find(pause) + len(pause) for pause in PAUSES if pause in sentence):
        lead_in, rest = sentence[:at].rstrip(":,-–—! "), sentence[at:]
        if (
            rest
            and (asks(rest) or not asks(lead_in))  # in "Which is longer, this or that?" it is the question
            and courtesy(lead_in) > enough
            and not _is_polite(rest, courtesy, enough)
            and not _is_name(rest.rstrip(".!"))
        ):
            return _after_lead_in(rest[0].upper() + rest[1:], courtesy, enough)
    return sentence
