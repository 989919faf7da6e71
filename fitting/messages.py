"""Fit all the weights that read a message, and print how each did on examples left out in turn.

    python -m fitting.messages [kinds] [route] [subjects] [harm]

The examples are kinds.toml and examples.toml in agent/answering/people.
"""

import argparse
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from agent.answering.people.kinds import BROAD, OWN_RECORD, QUESTION, SMALL_TALK, surest
from agent.answering.people.labeller import WEIGHTS, Features, Labeller, features_of, pieces, weights_name, words_in
from agent.answering.people.message import ROUTE_IF_ASKED
from agent.answering.people.subjects import FRAME, known, subjects_in, surroundings
from fitting import harm
from fitting.examples import Example, digest, kind_examples, route_examples
from rag.language import is_english
from rag.models import LocalModels
from rag.models.catalogue import ENGLISH, MULTILINGUAL, Model

FOLDS = 5
FREEDOM = 30  # scikit-learn's C: how little the weights are held towards zero
SUBJECT_FILLINGS = 24  # it takes many topics to show that any will do
COMMON = 2  # lines of examples; a word in fewer is unknown to the marker of subjects


def fit_kinds(models: LocalModels) -> Iterator[str]:
    examples = kind_examples()
    for model in (None, ENGLISH, MULTILINGUAL):
        rows = _rows(examples, model, models)
        results = []
        for kept, out in _folds(examples):
            fitted = _fitted([rows[n] for n in kept], [examples[n].label for n in kept])
            talk = _words_of_small_talk(examples[n] for n in kept)
            results += [(examples[n], surest(fitted.chances(rows[n]), words_in(examples[n].text), talk)) for n in out]
        name = weights_name("kinds", model)
        _save(name, _fitted(rows, [each.label for each in examples], _words_of_small_talk(examples)), examples)
        families = {"small talk": SMALL_TALK, "own record": OWN_RECORD, "report": BROAD, QUESTION: [QUESTION]}
        yield from _scores(name, model, results, families)


def fit_route(models: LocalModels) -> Iterator[str]:
    examples = route_examples()
    for model in (None, ENGLISH, MULTILINGUAL):
        rows = _rows(examples, model, models)
        results = []
        for kept, out in _folds(examples):
            fitted = _fitted([rows[n] for n in kept], [examples[n].label for n in kept], balanced=True)
            wanted = [fitted.chances(rows[n])["more"] >= ROUTE_IF_ASKED for n in out]
            results += [(examples[n], "more" if yes else "everyday") for n, yes in zip(out, wanted, strict=True)]
        name = weights_name("route", model)
        _save(name, _fitted(rows, [each.label for each in examples], balanced=True), examples)
        yield from _scores(name, model, results, {"more": ["more"], "everyday": ["everyday"]})


def fit_subjects(_: LocalModels) -> Iterator[str]:
    every = kind_examples(SUBJECT_FILLINGS)
    # In a report, anything may be typed as the request.
    requests = [each for each in every if each.label in BROAD or "{topic}" in each.source]
    records = [each for each in every if each.label in OWN_RECORD]
    for name, examples in (("report-subjects", requests), ("record-subjects", records)):
        right = []
        for kept, out in _folds(examples):
            marker = _marker([examples[n] for n in kept])
            right += [tuple(subjects_in(examples[n].text, marker)) == examples[n].subjects for n in out]
        _save(name, _marker(examples), kind_examples())
        yield f"{name}: every subject exactly marked in {np.mean(right):.2f} of {len(right)}"


def _marker(examples: Sequence[Example]) -> Labeller:
    """A word that only ever names a subject stays unknown, so that any other can stand in its place."""
    marked = [[(piece.key, each.label_at(piece.start)) for piece in pieces(each.text)] for each in examples]
    framing = {key for example in marked for key, label in example if label == FRAME}
    lines = {(key, each.source) for each, example in zip(examples, marked, strict=True) for key, _ in example}
    counts = Counter(key for key, _ in lines)
    vocabulary = frozenset(key for key in counts if key in framing or not key[:1].isalnum())
    common = frozenset(key for key in vocabulary if counts[key] >= COMMON)
    rows: list[Features] = []
    labels: list[str] = []
    for example in marked:
        keys, own = zip(*example, strict=True)
        for words in (vocabulary, common):
            rows += [surroundings(known(keys, words), own[:at]) for at in range(len(keys))]
            labels += own
    return _fitted(rows, labels, vocabulary)


def _words_of_small_talk(examples: Iterable[Example]) -> frozenset[str]:
    return frozenset(word for each in examples if each.label in SMALL_TALK for word in words_in(each.text))


def _rows(examples: Sequence[Example], model: Model | None, models: LocalModels) -> list[Features]:
    embedder = models.get(model) if model else None
    if model and embedder is None:
        raise SystemExit("Fitting needs the local models, which could not be loaded.")
    return features_of([each.text for each in examples], embedder)


def _folds(examples: Sequence[Example]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    return GroupKFold(FOLDS, shuffle=True, random_state=0).split(examples, groups=[each.source for each in examples])


def _fitted(
    rows: Sequence[Features], labels: Sequence[str], vocabulary: frozenset[str] = frozenset(), balanced: bool = False
) -> Labeller:
    columns = DictVectorizer()
    regression = LogisticRegression(C=FREEDOM, max_iter=1000, class_weight="balanced" if balanced else None)
    regression.fit(columns.fit_transform(rows), labels)
    weights, bias = regression.coef_.T, regression.intercept_
    if len(regression.classes_) == 2:  # scikit-learn then gives the second label's weights alone
        weights, bias = np.hstack([0 * weights, weights]), np.hstack([0, bias])
    return Labeller(
        regression.classes_.tolist(), dict(zip(columns.feature_names_, weights, strict=True)), bias, vocabulary
    )


def _save(name: str, fitted: Labeller, examples: list[Example]) -> None:
    np.savez_compressed(
        WEIGHTS / f"{name}.npz",
        labels=fitted.labels,
        features=list(fitted.weights),
        weights=np.array(list(fitted.weights.values())).round(2).astype(np.float16),
        bias=fitted.bias,
        vocabulary=np.array(sorted(fitted.vocabulary), str),
        examples=digest(examples),
    )


def _scores(
    name: str, model: Model | None, results: list[tuple[Example, str]], families: Mapping[str, Collection[str]]
) -> Iterator[str]:
    """The share of each family that was told rightly. A line counts once, however often it was filled in."""
    times = Counter(each.source for each, _ in results)
    for english in (True, False) if model is None else (model == ENGLISH,):
        shares = []
        for family, labels in families.items():
            own = [(each, told) for each, told in results if each.label in labels and is_english(each.text) == english]
            share = np.average([told in labels for _, told in own], weights=[1 / times[each.source] for each, _ in own])
            shares.append(f"{family} {share:.2f}")
        yield f"{name}, {'English' if english else 'other languages'}: {', '.join(shares)}"


def main() -> None:
    parts = {"kinds": fit_kinds, "route": fit_route, "subjects": fit_subjects, "harm": harm.fit}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all of them by default")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"no part is called {unknown[0]}: choose from {', '.join(parts)}")
    for name in chosen:
        for line in parts[name](LocalModels("small")):
            print(line, flush=True)


if __name__ == "__main__":
    main()
