"""Train the adapters on mined examples. It needs PyTorch and Transformers, and takes minutes on a graphics card.

python -m fitting.ranker.train FOLDER large_judge embedder large_embedder reranker judge

FOLDER holds examples.json.gz. The large judge is also the teacher: it labels the unlabelled examples, in
taught.json.gz. Each model saves its adapter there, as a checkpoint while it runs, and is scored on unseen companies.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils import parametrize

from fitting.ranker.examples import Example, load, save
from fitting.ranker.networks import DEVICE, BiEncoder, CrossEncoder, Network, Teacher
from rag.models.catalogue import JUDGE, LARGE_JUDGE, LARGE_SEARCH, RERANKER, SEARCH, Model

HELD_OUT = ("shop", "games")
RIVALS = 3  # texts that are drawn to stand beside an example's best
COSINE_SCALE = 20
WARM_UP = 0.1  # of the steps
CHECKPOINT_STEPS = 200
CENTRED_ON = 64  # examples


@dataclass(frozen=True)
class Recipe:
    model: Model
    network: Callable[[str, str], Network]
    learning_rate: float
    batch: int
    epochs: int  # over the written labels
    taught_epochs: int = 0  # over the teacher's
    marks_sentences: bool = False


RECIPES = {
    "large_judge": Recipe(LARGE_JUDGE, Teacher, 3e-4, 24, epochs=1),
    "embedder": Recipe(SEARCH, BiEncoder, 5e-4, 64, epochs=3),
    "large_embedder": Recipe(LARGE_SEARCH, BiEncoder, 3e-4, 64, epochs=2),
    "reranker": Recipe(RERANKER, CrossEncoder, 1e-3, 64, epochs=2, taught_epochs=1, marks_sentences=True),
    "judge": Recipe(JUDGE, CrossEncoder, 4e-4, 48, epochs=2, taught_epochs=1),
}


def drawn(example: Example, chance: random.Random) -> list[tuple[str, float]]:
    """Return its best text and a few others, of which those that search ranks higher are the likelier."""
    rows = list(zip(example.texts, example.labels, strict=True))
    best = chance.choice([row for row in rows if row[1] == max(example.labels)])
    others = [row for row in rows if row[1] < 1] or rows
    rivals = chance.choices(others, [1 / (place + 1) for place in range(len(others))], k=RIVALS)
    return list(dict.fromkeys([best, *rivals]))


def pair_loss(network: Network, batch: Sequence[Example], chance: random.Random) -> Tensor:
    """Binary cross-entropy, which makes the score a probability, and a softmax over each question's texts."""
    rows = [(n, each.conversation, text, label) for n, each in enumerate(batch) for text, label in drawn(each, chance)]
    rows.sort(key=lambda row: len(row[1]) + len(row[2]))  # the shorter half needs less padding
    pairs, half = [(asked, text) for _, asked, text, _ in rows], len(rows) // 2
    scores = torch.cat([network(pairs[:half]), network(pairs[half:])])
    question, labels = (torch.tensor([row[column] for row in rows], device=DEVICE) for column in (0, 3))
    together = question[None] == question[:, None]
    surprise = torch.where(together, scores[None], -torch.inf).logsumexp(1) - scores
    weights = labels / (together * labels[None]).sum(1).clamp(min=1)
    listwise = (weights * surprise).sum() / weights.sum().clamp(min=1)
    return functional.binary_cross_entropy_with_logits(scores, labels) + listwise / 2


def vector_loss(network: Network, batch: Sequence[Example], chance: random.Random) -> Tensor:
    """A softmax over all the batch's texts (InfoNCE), but for those that answer the question too."""
    rows = [[text for text, _ in drawn(each, chance)] for each in batch]
    places = {text: place for place, text in enumerate(dict.fromkeys(text for row in rows for text in row))}
    also_right = np.zeros((len(batch), len(places)), bool)
    for n, each in enumerate(batch):
        for text, label in zip(each.texts, each.labels, strict=True):
            if text in places and text != rows[n][0] and label:
                also_right[n, places[text]] = True
    scores = COSINE_SCALE * network([each.query for each in batch]) @ network(list(places)).T
    wanted = torch.tensor([places[row[0]] for row in rows], device=DEVICE)
    return functional.cross_entropy(scores.masked_fill(torch.from_numpy(also_right).to(DEVICE), -torch.inf), wanted)


def train(network: Network, recipe: Recipe, written: list[Example], taught: list[Example], adapter: Path) -> None:
    chance, is_embedder = random.Random(0), isinstance(network, BiEncoder)
    usable = [each for each in written if recipe.marks_sentences or not each.of_sentences]
    examples = [each for each in usable if any(each.labels) or not is_embedder] * recipe.epochs
    examples += taught * recipe.taught_epochs
    chance.shuffle(examples)
    batches = [examples[start : start + recipe.batch] for start in range(0, len(examples) - 1, recipe.batch)]
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(trained, recipe.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / len(batches) / WARM_UP, (1 - step / len(batches)) / (1 - WARM_UP))
    )
    network.train()
    for step, batch in enumerate(batches, 1):
        with parametrize.cached():
            loss = (vector_loss if is_embedder else pair_loss)(network, batch, chance)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % CHECKPOINT_STEPS == 0 or step == len(batches):
            network.save_adapter(adapter)
            print(f"{adapter.stem}: step {step} of {len(batches)}, loss {loss.item():.3f}", flush=True)


def scores_of(network: Network, examples: Sequence[Example]) -> list[np.ndarray]:
    """For each example, a score for each of its texts."""
    if isinstance(network, BiEncoder):
        texts = list({text for each in examples for text in each.texts})
        vectors = dict(zip(texts, network.read(texts), strict=True))
        queries = network.read([each.query for each in examples])
        return [np.array([vectors[t] for t in each.texts]) @ q for each, q in zip(examples, queries, strict=True)]
    scores = network.read([(each.conversation, text) for each in examples for text in each.texts])
    return np.split(scores, np.cumsum([len(each.texts) for each in examples])[:-1])


def report(network: Network, examples: Sequence[Example]) -> str:
    scores = scores_of(network, examples)
    right = np.array([each.labels[own.argmax()] for each, own in zip(examples, scores, strict=True)])
    answerable = sum(max(each.labels) for each in examples)
    right = right[np.argsort([-own.max() for own in scores])]
    precision = (right * right.cumsum() / np.arange(1, len(right) + 1)).sum() / answerable
    return f"the answer first {right.sum() / answerable:.3f}, average precision {precision:.3f}"


def run(name: str, recipe: Recipe, folder: Path, models: Path | None) -> None:
    torch.manual_seed(0)
    source = str(models / recipe.model.hub_name) if models else recipe.model.repo
    network, examples = recipe.network(source, recipe.model.revision), load(folder / "examples.json.gz")
    seen = [each for each in examples if each.handbook not in HELD_OUT]
    taught = load(folder / "taught.json.gz") if recipe.taught_epochs else []
    train(network, recipe, [each for each in seen if each.labels], taught, adapter := folder / f"{name}.safetensors")
    if isinstance(network, CrossEncoder):
        network.centre([(each.conversation, each.texts[0]) for each in seen[:: len(seen) // CENTRED_ON + 1]])
        network.save_adapter(adapter)
    unseen = [each for each in examples if each.handbook in HELD_OUT and each.labels and not each.of_sentences]
    print(f"{name}, on companies held out: {report(network, unseen)}", flush=True)
    if isinstance(network, Teacher):
        unlabelled = [each for each in seen if not each.labels]
        for example, scores in zip(unlabelled, scores_of(network, unlabelled), strict=True):
            example.labels = torch.tensor(scores).sigmoid().tolist()
        save(unlabelled, folder / "taught.json.gz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("names", nargs="+", choices=RECIPES)
    parser.add_argument("--models", metavar="DIR", type=Path, help="holds the hub's files, in a folder for each model")
    args = parser.parse_args()
    for name in args.names:
        run(name, RECIPES[name], args.folder, args.models)


if __name__ == "__main__":
    main()
