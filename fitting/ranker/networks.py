"""The models in PyTorch, each frozen, with a low-rank adapter (LoRA) on every layer's matrices."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn.utils import parametrize
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from agent.prompts.reader import DOES_IT_ANSWER

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RANK = 32
MOST_TOKENS = 320
READ_AT_ONCE = 256
Pair = tuple[str, str]  # a question and a text


class LowRank(nn.Module):
    def __init__(self, rows: int, columns: int) -> None:
        super().__init__()
        self.up = nn.Parameter(torch.zeros(rows, RANK))
        self.down = nn.Parameter(torch.randn(RANK, columns) / columns**0.5)

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down)


class Network(nn.Module):
    def __init__(self, kind: Any, source: str, revision: str, **options: Any) -> None:
        """A head that the hub's model lacks is trained whole."""
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(source, revision=revision)
        self.model, loading = kind.from_pretrained(source, revision=revision, output_loading_info=True, **options)
        for name, parameter in self.model.named_parameters():
            parameter.requires_grad = name.startswith("classifier") and name in loading["missing_keys"]
        for name, module in list(self.model.named_modules()):
            if isinstance(module, nn.Linear) and ".layer." in name:
                parametrize.register_parametrization(module, "weight", LowRank(*module.weight.shape))
        self.to(DEVICE)

    def tokens(self, texts: Sequence[str | Pair]) -> dict[str, Tensor]:
        options = {"padding": True, "pad_to_multiple_of": 16, "truncation": True, "max_length": MOST_TOKENS}
        encoded = self.tokenizer(list(texts), **options)
        return {name: torch.from_numpy(np.array(rows)).to(DEVICE) for name, rows in encoded.items()}

    def run(self, **inputs: Any) -> Any:
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
            return self.model(**inputs)

    @torch.no_grad()
    def read(self, texts: Sequence[str | Pair]) -> np.ndarray:
        """Texts of like length go together, so that little is padding."""
        self.eval()
        order = np.argsort([len("".join(text)) for text in texts])
        batches = (order[start : start + READ_AT_ONCE] for start in range(0, len(order), READ_AT_ONCE))
        with parametrize.cached():
            return torch.cat([self([texts[i] for i in batch]) for batch in batches]).cpu().numpy()[np.argsort(order)]

    def save_adapter(self, path: Path) -> None:
        """Under the names of the hub's weights."""
        trained = {name: each for name, each in self.model.named_parameters() if each.requires_grad}
        save_file({n.replace("parametrizations.weight.0", "weight"): each.half() for n, each in trained.items()}, path)


class BiEncoder(Network):
    """Texts to unit vectors."""

    def __init__(self, source: str, revision: str) -> None:
        super().__init__(AutoModel, source, revision)

    def forward(self, texts: Sequence[str]) -> Tensor:
        tokens = self.tokens(texts)
        states = self.run(**tokens).last_hidden_state.float()
        return nn.functional.normalize((states * tokens["attention_mask"][..., None]).sum(1))


class CrossEncoder(Network):
    """Pairs to the log odds that the text answers the question."""

    def __init__(self, source: str, revision: str) -> None:
        super().__init__(AutoModelForSequenceClassification, source, revision, num_labels=1)

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        return self.run(**self.tokens(pairs)).logits[:, 0].float()

    @torch.no_grad()
    def centre(self, pairs: Sequence[Pair]) -> None:
        """Move each layer norm's mean output into the biases that follow it, which changes no score.

        A few of RoBERTa's activations are always large. Left so, they take up the range of int8, in which it runs.
        """
        self.eval()
        steps, norm = [], self.model.base_model.embeddings.LayerNorm
        for layer in self.model.base_model.encoder.layer:
            heads, attended = layer.attention.self, layer.attention.output
            steps.append((norm, [heads.query, heads.key, heads.value], attended.dense))
            steps.append((attended.LayerNorm, [layer.intermediate.dense], layer.output.dense))
            norm = layer.output.LayerNorm
        outputs: dict[nn.Module, Tensor] = {}
        hooks = [n.register_forward_hook(lambda n, _, output: outputs.update({n: output})) for n, _, _ in steps]
        self.model(**(tokens := self.tokens(pairs)))
        for hook, (norm, readers, residual) in zip(hooks, steps, strict=True):
            hook.remove()
            mean = outputs[norm][tokens["attention_mask"].bool()].mean(0)
            for module, shift in [(norm, -mean), (residual, mean), *((each, each.weight @ mean) for each in readers)]:
                module.bias.add_(shift).requires_grad_()


class Teacher(Network):
    """The same, from how much likelier an instruction-tuned model is to say yes than no."""

    def __init__(self, source: str, revision: str) -> None:
        super().__init__(AutoModelForSeq2SeqLM, source, revision, attn_implementation="eager")
        self._yes, self._no = (self.tokenizer.encode(word)[0] for word in ("yes", "no"))

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        tokens = self.tokens([DOES_IT_ANSWER.format(question=asked, text=text) for asked, text in pairs])
        start = torch.zeros_like(tokens["input_ids"][:, :1])
        logits = self.run(**tokens, decoder_input_ids=start, use_cache=False).logits[:, 0].float()
        return logits[:, self._yes] - logits[:, self._no]
