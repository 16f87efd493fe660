"""A multilingual BERT, which its makers publish as plain weights, run as an ONNX graph with 8-bit matrices."""

from collections.abc import Sequence

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

LAYERS, HEADS, EPSILON = 12, 12, 1e-12
START, END, UNKNOWN = 0, 2, 3  # The model's ids. Its other ids are the tokenizer's plus one.
LARGEST = 63  # Of a quantized weight. Seven bits, since sums of eight overflow on processors without VNNI.
MAX_TOKENS = 40


class Multilingual:
    def __init__(self, weights: str, pieces: str) -> None:
        self.tokenizer = SentencePieceProcessor(pieces)
        self.file = safe_open(weights, "numpy")
        # Four fifths of the file. It stays on disk, and a text reads its own few rows.
        self.words = self.file.get_slice("embeddings.word_embeddings.weight")
        self.positions = self.file.get_tensor("embeddings.position_embeddings.weight")
        self.positions += self.file.get_tensor("embeddings.token_type_embeddings.weight")[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(_Graph(self.file).build(self.positions.shape[1]), options)

    def pieces(self, text: str) -> list[str]:
        """As the tokenizer cuts it, which for Chinese is nearly into words."""
        return [bare for piece in self.tokenizer.encode(text, out_type=str)[:MAX_TOKENS] if (bare := piece.strip("▁"))]

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors in the model's own space, [texts, dimensions]."""
        pieces = (self.tokenizer.encode(text)[: MAX_TOKENS - 2] for text in texts)
        tokens = [[START, *(piece + 1 if piece else UNKNOWN for piece in each), END] for each in pieces]
        lengths = np.array([len(each) for each in tokens], np.int32)
        mask = np.arange(lengths.max()) < lengths[:, None]
        inputs = np.tile(self.positions[: lengths.max()], (len(texts), 1, 1))
        inputs[mask] += [self.words[token] for each in tokens for token in each]
        states = self.session.run(None, {"inputs": inputs, "lengths": lengths})[0]
        sums = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


class _Graph:
    """Each method adds a step, and returns the name of its output."""

    def __init__(self, file: safe_open) -> None:
        self.file = file
        self.nodes: list = []
        self.constants: list[TensorProto] = []

    def build(self, width: int) -> bytes:
        state = self.norm("embeddings", "inputs")
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            parts = [self.dense(f"{layer}.attention.self.{part}", state) for part in ("query", "key", "value")]
            attended = self.step("MultiHeadAttention", *parts, "", "lengths", num_heads=HEADS)
            state = self.output(f"{layer}.attention.output", attended, state)
            wide = self.step("Gelu", self.dense(f"{layer}.intermediate.dense", state))
            state = self.output(f"{layer}.output", wide, state)
        inputs = [
            helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["texts", "tokens", width]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["texts"]),
        ]
        outputs = [helper.make_tensor_value_info(state, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "bert", inputs, outputs, self.constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=8).SerializeToString()

    def output(self, name: str, value: str, skipped: str) -> str:
        return self.norm(name, self.step("Add", self.dense(f"{name}.dense", value), skipped, domain=""))

    def norm(self, name: str, value: str) -> str:
        scale, bias = (self.constant(self.file.get_tensor(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        return self.step("LayerNormalization", value, scale, bias, epsilon=EPSILON, domain="")

    def dense(self, name: str, value: str) -> str:
        weight, bias = (self.file.get_tensor(f"{name}.{part}") for part in ("weight", "bias"))
        scale = np.abs(weight).max(axis=1) / LARGEST
        steps = self.constant(np.rint(weight.T / scale).astype(np.int8))
        return self.step("DynamicQuantizeMatMul", value, steps, self.constant(scale), "", self.constant(bias))

    def step(self, kind: str, *inputs: str, domain: str = "com.microsoft", **attributes: float) -> str:
        name = f"step {len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], None, None, domain, None, **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant {len(self.constants)}"))
        return self.constants[-1].name
