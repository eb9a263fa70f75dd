"""Turns a sentence-transformers model into files that ONNX Runtime runs with int8 weights.

It runs once, as a process of its own, so that no server keeps PyTorch in memory for it.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer
from sentencepiece import SentencePieceProcessor
from transformers.models.bert.modeling_bert import BertLayer, BertSelfAttention


class FromWordVectors(torch.nn.Module):  # type: ignore[misc]
    """The model without its table of word vectors, which is four fifths of its size."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        transformer, *pooling = model
        self.encoder = transformer.auto_model
        self.pooling = torch.nn.Sequential(*pooling)

    def forward(self, words: Any) -> Any:
        layers = self.encoder(inputs_embeds=words, output_hidden_states=True).hidden_states
        tokens = layers[-1]
        features = {"token_embeddings": tokens, "attention_mask": torch.ones_like(tokens[..., 0])}
        # The last layer was trained to ignore wording. A third of the way up, it still shows.
        wording = layers[len(layers) // 3].mean(dim=1)
        return self.pooling(features)["sentence_embedding"], wording


class AttentionOperator(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, tokens: Any, weights: Any, biases: Any, heads: int) -> Any:
        """Only the shape counts: the export writes the operator below in its place."""
        return tokens.clone()

    @staticmethod
    def symbolic(graph: Any, tokens: Any, weights: Any, biases: Any, heads: int) -> Any:
        node = graph.op("com.microsoft::Attention", tokens, weights, biases, num_heads_i=heads)
        return node.setType(tokens.type())


class FusedAttention(torch.nn.Module):  # type: ignore[misc]
    """BERT's self-attention as one operator. ONNX Runtime's optimiser does not recognise it."""

    def __init__(self, attention: BertSelfAttention) -> None:
        super().__init__()
        parts = attention.query, attention.key, attention.value
        self.weights = torch.nn.Parameter(torch.cat([part.weight.T for part in parts], dim=1))
        self.biases = torch.nn.Parameter(torch.cat([part.bias for part in parts]))
        self.heads = attention.num_attention_heads

    def forward(self, tokens: Any, *unused: Any, **also_unused: Any) -> tuple[Any, None]:
        return AttentionOperator.apply(tokens, self.weights, self.biases, self.heads), None


class ScaledByToken(torch.nn.Module):  # type: ignore[misc]
    """A few tokens have huge activations, and would set one coarse int8 step for them all."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = linear

    def forward(self, tokens: Any) -> Any:
        peaks = tokens.amax(dim=-1, keepdim=True).clamp(min=1)
        return (tokens * peaks.reciprocal()) @ self.linear.weight.T * peaks + self.linear.bias


def save_tokenizer(model: Any, source: Path, folder: Path) -> None:
    tokenizer = model.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    first, last = (marks := tokenizer.encode("").ids)[:-1], marks[-1:]
    window = {"first": first, "last": last, "room": model.max_seq_length - len(marks)}
    (folder / "window.json").write_text(json.dumps(window))
    if (original := source / "sentencepiece.bpe.model").exists():
        pieces = SentencePieceProcessor(str(shutil.copyfile(original, folder / original.name)))
        names = pieces.id_to_piece(list(range(len(pieces))))
        np.save(folder / "ids.npy", np.int32(model.tokenizer.convert_tokens_to_ids(names)))
    else:
        tokenizer.save(str(folder / "tokenizer.json"))


def compile_model(source: str, folder: Path) -> None:
    model = SentenceTransformer(source, device="cpu", model_kwargs={"attn_implementation": "eager"})
    table = model[0].auto_model.get_input_embeddings().weight.detach()
    np.save(folder / "words.npy", table.numpy().astype(np.float16))
    save_tokenizer(model, Path(source), folder)

    for layer in [each for each in model.modules() if isinstance(each, BertLayer)]:
        layer.attention.self = FusedAttention(layer.attention.self)
        layer.output.dense = ScaledByToken(layer.output.dense)
    exact = folder / "float32.onnx"
    torch.onnx.export(
        FromWordVectors(model).eval(),
        (table[None, :9],),
        exact,
        input_names=["words"],
        dynamic_axes={"words": {1: "length"}},
        opset_version=20,
        dynamo=False,
    )
    # Seven-bit weights cannot overflow on processors that lack int8 dot products.
    quantize_dynamic(
        exact,
        folder / "model.onnx",
        op_types_to_quantize=["MatMul", "Attention"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,
    )
    exact.unlink()


if __name__ == "__main__":
    compile_model(sys.argv[1], Path(sys.argv[2]))
