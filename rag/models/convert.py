"""Turn a model as the hub holds it into CTranslate2 int8, with NumPy alone."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from rag.models.catalogue import RERANKER_HEAD

BERT_ATTENTION = ("self.query", "self.key", "self.value", "output.dense", ".output")
MPNET_ATTENTION = ("attn.q", "attn.k", "attn.v", "attn.o", "")
MPNET_DISTANCE = 128
HEADS = [("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj")]  # BERT's, and RoBERTa's


class Arrays:
    """Reads one array at a time, so that a large model is never in memory at full size. An adapter is merged in."""

    def __init__(self, path: Path, adapter: Path | None) -> None:
        self._path = path
        with safe_open(path, "numpy") as file:
            self._names = {_unprefixed(name): name for name in file.keys()}  # noqa: SIM118
        trained = load_file(adapter) if adapter else {}
        self._trained = {_unprefixed(name): array.astype(np.float32) for name, array in trained.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._names or name in self._trained

    def __getitem__(self, name: str) -> np.ndarray:
        if name in self._trained:
            return self._trained[name]
        with safe_open(self._path, "numpy") as file:
            array = file.get_tensor(self._names[name])
        if f"{name}.up" not in self._trained:
            return array
        up, scale, down = (self._trained[f"{name}.{part}"] for part in ("up", "scale", "down"))
        return array + (up * scale) @ down


def _unprefixed(name: str) -> str:
    return name.removeprefix("bert.").removeprefix("roberta.")


def convert(source: Path, target: Path, adapter: Path | None) -> None:
    config = json.loads((source / "config.json").read_text("utf-8"))
    weights = Arrays(source / "model.safetensors", adapter)
    if config["model_type"] == "roberta":
        (target / "tokenizer.json").write_text(json.dumps(_roberta_tokenizer(source)), "utf-8")
    else:
        shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    tokenizer = Tokenizer.from_file(target / "tokenizer.json").compile()
    # The weights may have spare rows that no token uses.
    tokens = [tokenizer.id_to_token(i) or f"<spare {i}>" for i in range(config["vocab_size"])]
    spec = (_t5 if config["model_type"] == "t5" else _bert)(config, weights, tokens)
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    for pooler, classifier in HEADS:
        if f"{classifier}.weight" in weights:
            np.savez(
                target / RERANKER_HEAD,
                pooler=weights[f"{pooler}.weight"],
                pooler_bias=weights[f"{pooler}.bias"],
                classifier=weights[f"{classifier}.weight"][0],
                classifier_bias=weights[f"{classifier}.bias"][0],
            )


def _roberta_tokenizer(source: Path) -> dict[str, Any]:
    """The hub has only its vocabulary and merges."""
    vocabulary = json.loads((source / "vocab.json").read_text("utf-8"))
    _, *merges = (source / "merges.txt").read_text("utf-8").rstrip("\n").split("\n")  # after the version
    spacing = {"add_prefix_space": False, "trim_offsets": True}
    marks = {"cls": ["<s>", vocabulary["<s>"]], "sep": ["</s>", vocabulary["</s>"]]}
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "ByteLevel", **spacing},
        "post_processor": {"type": "RobertaProcessing", **marks, **spacing},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    }


def _bert(config: dict[str, Any], weights: Arrays, tokens: list[str]) -> Any:
    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    # CTranslate2 has no MPNet, which is BERT with T5's position bias. Its positions go in as token types.
    is_mpnet = config["model_type"] == "mpnet"
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        relative_attention_bias=is_mpnet,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    _quantise(encoder.embeddings[0], weights["embeddings.word_embeddings.weight"])
    _quantise(
        encoder.embeddings[1], weights[f"embeddings.{'position' if is_mpnet else 'token_type'}_embeddings.weight"]
    )
    if not is_mpnet:
        first = 2 if config["model_type"] == "roberta" else 0  # it counts from after the padding's index
        encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][first:]
    norm(encoder.layernorm_embedding, "embeddings")
    for i, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{i}", layer.self_attention
        if is_mpnet:
            attention.relative_attention_bias = weights["encoder.relative_attention_bias.weight"]
            attention.relative_attention_max_distance = np.int32(MPNET_DISTANCE)
        *inputs, output, after = MPNET_ATTENTION if is_mpnet else BERT_ATTENTION
        _linear(attention.linear[0], weights, *(f"{at}.attention.{part}" for part in inputs))
        _linear(attention.linear[1], weights, f"{at}.attention.{output}")
        norm(attention.layer_norm, f"{at}.attention{after}")
        _linear(layer.ffn.linear_0, weights, f"{at}.intermediate.dense")
        _linear(layer.ffn.linear_1, weights, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(tokens)
    spec.config.unk_token = "[UNK]" if "[UNK]" in tokens else "<unk>"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec


def _t5(config: dict[str, Any], weights: Arrays, tokens: list[str]) -> Any:
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    for embeddings in (spec.encoder.embeddings[0], spec.decoder.embeddings):
        _quantise(embeddings, weights["shared.weight"])
    _t5_stack(spec.encoder, "encoder", config, weights)
    _t5_stack(spec.decoder, "decoder", config, weights)
    _linear(spec.decoder.projection, weights, "lm_head")
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    return spec


def _t5_stack(stack: Any, side: str, config: dict[str, Any], weights: Arrays) -> None:
    def attention(spec: Any, at: str, kind: str, groups: list[str]) -> None:
        spec.queries_scale = 1.0
        spec.layer_norm.gamma = weights[f"{at}.layer_norm.weight"]
        for linear, letters in zip(spec.linear, groups, strict=True):
            _linear(linear, weights, *(f"{at}.{kind}.{letter}" for letter in letters))

    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
    position_bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    for i, layer in enumerate(stack.layer):
        at = f"{side}.block.{i}.layer"
        attention(layer.self_attention, f"{at}.0", "SelfAttention", ["qkv", "o"])
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = np.int32(config["relative_attention_max_distance"])
        if side == "decoder":
            attention(layer.attention, f"{at}.1", "EncDecAttention", ["q", "kv", "o"])
        last = f"{at}.{2 if side == 'decoder' else 1}"
        layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
        _linear(layer.ffn.linear_0, weights, f"{last}.DenseReluDense.wi_0")
        _linear(layer.ffn.linear_0_noact, weights, f"{last}.DenseReluDense.wi_1")
        _linear(layer.ffn.linear_1, weights, f"{last}.DenseReluDense.wo")


def _linear(spec: Any, weights: Arrays, *names: str) -> None:
    """Several names are stacked into one layer, as CTranslate2 wants for attention."""
    _quantise(spec, np.concatenate([weights[f"{name}.weight"] for name in names]))
    if f"{names[0]}.bias" in weights:
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _quantise(spec: Any, weight: np.ndarray) -> None:
    """To int8 with a scale for each row, as CTranslate2 would, but layer by layer."""
    largest = np.abs(weight).max(axis=1).astype(np.float32)
    spec.weight_scale = np.float32(127) / np.where(largest > 1e-30, largest, np.float32(127))
    spec.weight = np.rint(weight * spec.weight_scale[:, None]).astype(np.int8)
