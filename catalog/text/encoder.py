"""The sentence encoder behind every text vector.

An English model gives the space. A text in another language is read by a multilingual model, and mapped into it.
"""

import re
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from catalog.text.foreign import bridge, is_foreign, latin_words

if TYPE_CHECKING:
    from catalog.text.multilingual import Multilingual

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMITS = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
BRIDGED = f"{ENGLISH}+multilingual"
NAME = BRIDGED  # Of the encoder that search and new models use.
SAME_SPACE = [BRIDGED, ENGLISH]  # So search can use either's vectors while a site changes over.
# Stored models name theirs, so an encoder stays here once it has been released, and its revision never changes.
REVISIONS = {ENGLISH: COMMITS[ENGLISH], BRIDGED: "6ca6f693a2672c96"}  # The latter is the bridge's digest.
DIMENSIONS = 384
MAX_TOKENS = 48
BATCH = 32
LATIN = 0.3  # What the English model's reading of a foreign text's Latin words counts, beside the other's of all.


class EncoderUnavailable(Exception):
    """The model is not in the download cache and could not be fetched."""


def repo_text(full_name: str, *sentences: str) -> str:
    """What the encoder reads for a repo. Long numbers in a name are ids or dates, which say nothing about it."""
    words = re.sub(r"[-_.]+|\d{4,}|(?<=[a-z])(?=[A-Z])", " ", full_name.partition("/")[2])
    return " ".join(f"{words}: {' '.join(sentences)}".split()).strip(": ")


def is_foreign_repo_text(text: str) -> bool:
    """A name is too short to tell, and is read as English."""
    return is_foreign(text.partition(": ")[2])


class English:
    def __init__(self, download: bool) -> None:
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(_fetch(ENGLISH, "tokenizer.json", download))
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), Padding()
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Callers spread batches over threads, which scales better.
        self.session = onnxruntime.InferenceSession(_fetch(ENGLISH, "onnx/model_quantized.onnx", download), options)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors, [texts, DIMENSIONS]. Fastest on about BATCH texts of similar length."""
        tokens = self.tokenizer.encode_batch(list(texts))
        ids = np.array([each.ids for each in tokens], np.int64)
        mask = np.array([each.attention_mask for each in tokens], np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return _unit(np.einsum("btd,bt->bd", self.session.run(None, feed)[0], mask.astype(np.float32)))


class Bridged:
    """The multilingual model is large, so it is fetched and loaded only once a text needs it."""

    def __init__(self, download: bool) -> None:
        self.download, self.english = download, encoder(ENGLISH, download=download)
        self.loading = Lock()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        foreign = {row: text for row, text in enumerate(texts) if is_foreign(text) or is_foreign_repo_text(text)}
        plain = [latin_words(text) if row in foreign else text for row, text in enumerate(texts)]
        vectors = self.english.encode(plain)
        if foreign:
            with self.loading:
                model = multilingual(download=self.download)
            mapped = _unit(model.encode(list(foreign.values())) @ bridge().map[:-1] + bridge().map[-1])
            latin = LATIN * np.array([[bool(plain[row])] for row in foreign]) * vectors[list(foreign)]
            vectors[list(foreign)] = _unit(mapped + latin)
        return vectors


@cache
def encoder(name: str = NAME, *, download: bool = False) -> English | Bridged:
    """The process's encoder. Only workers and commands download it, so that no page waits for a model hub."""
    return English(download) if name == ENGLISH else Bridged(download)


@cache
def multilingual(*, download: bool) -> "Multilingual":
    files = [_fetch(MULTILINGUAL, name, download) for name in ("model.safetensors", "sentencepiece.bpe.model")]
    from catalog.text.multilingual import Multilingual

    return Multilingual(*files)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _fetch(name: str, filename: str, download: bool) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, filename, revision=COMMITS[name]), str):
        return cached
    try:
        return hf_hub_download(name, filename, revision=COMMITS[name], local_files_only=not download)
    except Exception as error:
        raise EncoderUnavailable(f"The text model {name} could not be downloaded ({type(error).__name__}).") from error
