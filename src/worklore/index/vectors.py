"""Local embeddings, from the `semantic` extra. Without it, or before the model is fetched, `embedder()` is None."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from worklore import debug, disk, settings, state
from worklore.index import database, numeric

MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
DIMENSIONS = 384
SCHEMA = (
    "CREATE TABLE vectors (sum INTEGER PRIMARY KEY, vector BLOB)"  # by the text's hash, so edits elsewhere cost nothing
)
_MISSING = "FROM documents WHERE sum NOT NULL AND sum NOT IN (SELECT sum FROM vectors)"
Progress = Callable[[str, int, int], None]  # what, how many are done, of how many


def _record() -> Path:
    """Where the model's folder is noted. Hosts strip HF_HOME from a server's environment, so it cannot be worked out."""
    return settings.home("data") / "embedding-model.json"


def _paths() -> dict[str, str]:
    """Where each of the model's files is, by its name in the hub."""
    return state.load(_record(), dict[str, str])


@cache
def installed() -> bool:
    from importlib.util import find_spec

    return all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub"))


def download(model: str, names: Sequence[str], revision: str | None = None) -> dict[str, str]:
    """Where each of a model's files is. The hub is asked only for those that its cache lacks."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    paths = {}
    for name in names:
        cached = try_to_load_from_cache(model, name, revision=revision)
        if isinstance(cached, str):
            paths[name] = cached
        else:
            paths[name] = hf_hub_download(model, name, revision=revision)
    return paths


def fetch() -> str | None:
    """Get the model into the Hugging Face cache. Returns a remark if that fails."""
    if not installed() or embedder():
        return None
    try:
        paths = download(MODEL, (WEIGHTS, TOKENIZER))
    except Exception as error:  # the hub's client raises errors of several libraries
        return f"The embedding model {MODEL} could not be fetched ({type(error).__name__}). Search works by words meanwhile."
    state.save(_record(), _paths() | paths)
    if embedder():
        return None
    return f"The embedding model does not load. Delete {paths[WEIGHTS]} and harvest again."


def absence_note() -> str | None:
    """Say, once, that search is by words alone."""
    said = settings.home("data") / "said-words-only"
    if said.exists() or is_at_hand():
        return None
    with debug.passed_over(OSError):
        disk.replace(said, b"")
    if installed():
        step = "run `worklore harvest` to fetch the model"
    else:
        step = "install the `semantic` extra"
    return f"Search matches words only. To match meaning too, {step}. (This is said once.)"


class Embedder:
    def __init__(self, weights: str, tokenizer: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        numpy = numeric.numpy()
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self.numpy = numpy
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(256)

    def embed(self, text: str) -> Any:
        """A unit vector. Texts go one at a time, because a quantised model's result depends on the rest of its batch."""
        ids = self.numpy.array([self._tokenizer.encode(text[:2000]).ids], dtype="int64")
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / self.numpy.linalg.norm(vector)

    def matrix(self, stored: Sequence[bytes]) -> Any:
        return self.numpy.frombuffer(b"".join(stored), dtype="float16").reshape(-1, DIMENSIONS).astype("float32")

    def cosines(self, text: str, stored: Sequence[bytes]) -> Any:
        return self.matrix(stored) @ self.embed(text)


def is_at_hand() -> bool:
    """Found out without loading it."""
    paths = _paths()
    return TOKENIZER in paths and os.path.exists(paths.get(WEIGHTS, "")) and installed()


def embedder() -> Embedder | None:
    if not is_at_hand():
        return None
    paths = _paths()
    return _load(paths[WEIGHTS], paths[TOKENIZER])


@cache
def _load(weights: str, tokenizer: str) -> Embedder | None:
    """Once in a process, which keeps the model warm in a server."""
    try:
        return Embedder(weights, tokenizer)
    except Exception:  # the extra was removed, or the files are damaged; `harvest` says so
        return None


def is_fetched() -> bool:
    return _record().exists()


def lacks_any(db: sqlite3.Connection) -> bool:
    return db.execute(f"SELECT 1 {_MISSING} LIMIT 1").fetchone() is not None


def fill(
    db: sqlite3.Connection,
    model: Embedder,
    most: int = -1,
    progress: Progress | None = None,
    among: tuple[str, Sequence[object]] = ("1", ()),
) -> None:
    """Embed the documents that have no vector, newest first. `among` is a condition on them, and its values."""
    where, values = among
    missing = f"SELECT sum, text {_MISSING} AND {where} ORDER BY id DESC LIMIT ?"
    rows = list(dict(db.execute(missing, (*values, most))).items())
    for start in range(0, len(rows), 200):
        if progress:
            progress("Embedding", start, len(rows))
        made = [(sum, model.embed(text).astype("float16").tobytes()) for sum, text in rows[start : start + 200]]
        with database.writing(db):
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", made)
    if most < 0:
        drop_unused(db)


def drop_unused(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM vectors WHERE sum NOT IN (SELECT sum FROM documents WHERE sum NOT NULL)")
