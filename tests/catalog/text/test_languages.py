from hashlib import sha256
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from sentencepiece import SentencePieceTrainer

from catalog.sample.interests import INTERESTS
from catalog.text import encoder, foreign, multilingual

DESCRIPTIONS = [repo.description for interest in INTERESTS.values() for repo in interest.repos]


@pytest.mark.parametrize(
    "text",
    ["终端", "react 状态管理", "нечёткий поиск", "lecteur rss", "tests de charge", "synthese vocale", "개발자 인터뷰"],
)
def test_other_languages_are_recognised_in_a_word_or_two(text):
    assert foreign.is_foreign(text)


@pytest.mark.parametrize(
    "text",
    ["", "🙂 ⚡", "vite", "vite plugin", "Pokémon battle simulator", "de Bruijn graph", "A fast proxy, 中文 docs too"],
)
def test_names_symbols_and_a_stray_foreign_word_leave_a_text_english(text):
    assert not foreign.is_foreign(text)


def test_the_sample_needs_no_multilingual_model():
    assert not any(map(foreign.is_foreign, DESCRIPTIONS))


def test_the_bridge_is_the_one_that_stored_vectors_were_made_with():
    assert sha256(foreign.BRIDGE.read_bytes()).hexdigest().startswith(encoder.REVISIONS[encoder.BRIDGED])


def test_only_foreign_texts_reach_the_multilingual_model_and_the_rest_keep_their_english_vectors(monkeypatch):
    axes, read = np.eye(encoder.DIMENSIONS, dtype=np.float32), {"english": [], "multilingual": []}

    def model(name, axis):
        def encode(texts):
            read[name] += texts
            return axes[[axis] * len(texts)]

        return lambda *_, **__: SimpleNamespace(encode=encode)

    monkeypatch.setattr(encoder, "encoder", model("english", 0))
    monkeypatch.setattr(encoder, "multilingual", model("multilingual", 1))
    english, mixed, chinese = encoder.Bridged(download=False).encode(["a shell", "git 终端界面", "终端"])
    assert read == {"english": ["a shell", "git", ""], "multilingual": ["git 终端界面", "终端"]}
    assert english.tolist() == axes[0].tolist()
    assert np.linalg.norm([mixed, chinese], axis=1) == pytest.approx(1)
    assert mixed @ english > chinese @ english + encoder.LATIN / 2


def test_the_graph_computes_what_pytorchs_transformer_does_whatever_the_padding(tmp_path, monkeypatch):
    monkeypatch.setattr(multilingual, "LAYERS", 2)
    torch.manual_seed(0)
    width, norm = 48, torch.nn.LayerNorm(48, multilingual.EPSILON)
    words, positions, kinds = (torch.randn(rows, width) for rows in (201, multilingual.MAX_TOKENS, 2))
    tables = {"word": words, "position": positions, "token_type": kinds}
    weights = {f"embeddings.{name}_embeddings.weight": table for name, table in tables.items()}
    parts = {"embeddings.LayerNorm": norm}
    layers = [torch.nn.TransformerEncoderLayer(width, multilingual.HEADS, 96, 0, "gelu") for _ in range(2)]
    for number, layer in enumerate(layers):
        attention = layer.self_attn
        named = {
            f"attention.self.{name}": SimpleNamespace(weight=weight, bias=bias)
            for name, weight, bias in zip(
                ("query", "key", "value"),
                attention.in_proj_weight.chunk(3),
                attention.in_proj_bias.chunk(3),
                strict=True,
            )
        }
        named |= {"attention.output.dense": attention.out_proj, "attention.output.LayerNorm": layer.norm1}
        named |= {"intermediate.dense": layer.linear1, "output.dense": layer.linear2, "output.LayerNorm": layer.norm2}
        parts |= {f"encoder.layer.{number}.{name}": part for name, part in named.items()}
    weights |= {f"{name}.{each}": getattr(part, each) for name, part in parts.items() for each in ("weight", "bias")}
    save_file({name: tensor.detach().clone() for name, tensor in weights.items()}, tmp_path / "weights")
    with (tmp_path / "pieces").open("wb") as file:
        SentencePieceTrainer.train(
            sentence_iterator=iter(DESCRIPTIONS[:100]), model_writer=file, vocab_size=200, minloglevel=2
        )

    model = multilingual.Multilingual(str(tmp_path / "weights"), str(tmp_path / "pieces"))
    texts = ["web", "a small web framework"]
    for text, vector in zip(texts, model.encode(texts), strict=True):
        ids = [multilingual.START, *(piece + 1 for piece in model.tokenizer.encode(text)), multilingual.END]
        expected = torch.nn.Sequential(norm, *layers)(words[ids] + positions[: len(ids)] + kinds[0]).mean(0)
        assert vector @ (expected / expected.norm()).detach().numpy() > 0.999
