"""Turn a model as the hub holds it into CTranslate2 int8, with NumPy alone."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from rag.models.catalogue import RERANKER_HEAD

Weights = dict[str, np.ndarray]


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text("utf-8"))
    weights = {name.removeprefix("bert."): array for name, array in load_file(source / "model.safetensors").items()}
    tokenizer = Tokenizer.from_file(source / "tokenizer.json").compile()
    # The weights may have spare rows that no token uses.
    tokens = [tokenizer.id_to_token(i) or f"<spare {i}>" for i in range(config["vocab_size"])]
    spec = {"bert": _bert, "t5": _t5}[config["model_type"]](config, weights, tokens)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    if "classifier.weight" in weights:
        np.savez(
            target / RERANKER_HEAD,
            pooler=weights["pooler.dense.weight"],
            pooler_bias=weights["pooler.dense.bias"],
            classifier=weights["classifier.weight"][0],
            classifier_bias=weights["classifier.bias"][0],
        )


def _bert(config: dict[str, Any], weights: Weights, tokens: list[str]) -> Any:
    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    norm(encoder.layernorm_embedding, "embeddings")
    for i, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{i}", layer.self_attention
        _linear(attention.linear[0], weights, *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        _linear(attention.linear[1], weights, f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        _linear(layer.ffn.linear_0, weights, f"{at}.intermediate.dense")
        _linear(layer.ffn.linear_1, weights, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(tokens)
    spec.config.unk_token = "[UNK]" if "[UNK]" in tokens else "<unk>"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec


def _t5(config: dict[str, Any], weights: Weights, tokens: list[str]) -> Any:
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    _t5_stack(spec.encoder, "encoder", config, weights)
    _t5_stack(spec.decoder, "decoder", config, weights)
    _linear(spec.decoder.projection, weights, "lm_head")
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    return spec


def _t5_stack(stack: Any, side: str, config: dict[str, Any], weights: Weights) -> None:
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


def _linear(spec: Any, weights: Weights, *names: str) -> None:
    """Several names are stacked into one layer, as CTranslate2 wants for attention."""
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    if f"{names[0]}.bias" in weights:
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])
