"""The sentence encoder behind every text vector."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

NAME = "Xenova/all-MiniLM-L6-v2"  # Of the encoder that search and new models use.
# Stored models name theirs, so an encoder stays here once it has been released, and its revision never changes.
REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
DIMENSIONS = 384
MAX_TOKENS = 48
BATCH = 32


class EncoderUnavailable(Exception):
    """The model is not in the download cache and could not be fetched."""


def repo_text(full_name: str, *sentences: str) -> str:
    """What the encoder reads for a repo. Long numbers in a name are ids or dates, which say nothing about it."""
    words = re.sub(r"[-_.]+|\d{4,}|(?<=[a-z])(?=[A-Z])", " ", full_name.partition("/")[2])
    return " ".join(f"{words}: {' '.join(sentences)}".split()).strip(": ")


class Encoder:
    def __init__(self, name: str = NAME, *, download: bool) -> None:
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_fetch(name, "tokenizer.json", download))
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), Padding()
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Callers spread batches over threads, which scales better.
        self.session = onnxruntime.InferenceSession(_fetch(name, "onnx/model_quantized.onnx", download), options)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, [texts, DIMENSIONS]. Fastest on about BATCH texts of similar length."""
        tokens = self.tokenizer.encode_batch(list(texts))
        ids = np.array([each.ids for each in tokens], np.int64)
        mask = np.array([each.attention_mask for each in tokens], np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = np.einsum("btd,bt->bd", self.session.run(None, feed)[0], mask.astype(np.float32))
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


@cache
def encoder(name: str = NAME, *, download: bool = False) -> Encoder:
    """The process's encoder. Only workers and commands download it, so that no page waits for a model hub."""
    return Encoder(name, download=download)


def _fetch(name: str, filename: str, download: bool) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, filename, revision=REVISIONS[name]), str):
        return cached
    try:
        return hf_hub_download(name, filename, revision=REVISIONS[name], local_files_only=not download)
    except Exception as error:
        raise EncoderUnavailable(f"The text model {name} could not be downloaded ({type(error).__name__}).") from error
