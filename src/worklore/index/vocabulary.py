"""A unigram tokenizer that loads only the pieces which occur in the text at hand.

Loading all 128,000 of the entailment model's took as long as the rest of a write. So they lie in an index.
"""

import json
import os
import sqlite3
from pathlib import Path

from worklore.common import settings
from worklore.index import database

SCHEMA = (
    "CREATE TABLE pieces (piece TEXT PRIMARY KEY, score REAL, id INTEGER) WITHOUT ROWID; CREATE TABLE rules (body TEXT)"
)
LONGEST_PIECE = 32  # characters
UNKNOWN = "[UNK]"


class Vocabulary:
    def __init__(self, tokenizer: str) -> None:
        """Of a tokenizer.json. Raises if that is damaged."""
        from tokenizers import Tokenizer

        self._file = tokenizer
        rules = Tokenizer.from_str(self._select("SELECT body FROM rules")[0][0])
        self._normalizer = rules.normalizer
        self._splitter = rules.pre_tokenizer

    def id_of(self, piece: str) -> int:
        return int(self._select("SELECT id FROM pieces WHERE piece = ?", piece)[0][0])

    def ids(self, text: str) -> list[int]:
        from tokenizers.models import Unigram

        words = [word for word, _ in self._splitter.pre_tokenize_str(self._normalizer.normalize_str(text))]
        stretches = {
            word[start : start + size]
            for word in words
            for start in range(len(word))
            for size in range(1, min(len(word) - start, LONGEST_PIECE) + 1)
        }
        wanted = json.dumps([UNKNOWN, *stretches - {UNKNOWN}])
        rows = self._select(
            "SELECT piece, score, pieces.id FROM json_each(?) CROSS JOIN pieces ON piece = value", wanted
        )
        model = Unigram([(piece, score) for piece, score, _ in rows], 0)
        return [rows[token.id][2] for word in words for token in model.tokenize(word)]

    def _select(self, query: str, *values: str) -> list[sqlite3.Row]:
        def work(db: sqlite3.Connection) -> list[sqlite3.Row]:
            stamp = database.stamp(os.stat(self._file))
            if not database.is_as_of(db, stamp):
                self._fill(db, stamp)
            return db.execute(query, values).fetchall()

        return database.using(settings.home("cache") / "vocabulary.db", SCHEMA, work)

    def _fill(self, db: sqlite3.Connection, stamp: str) -> None:
        """What is unknown scores below the rarest piece, which most texts do not load. So `UNKNOWN` gets that one's score."""
        described = json.loads(Path(self._file).read_bytes())
        pieces = described["model"]["vocab"]
        lowest = min(score for _, score in pieces)
        rows = ((piece, lowest if piece == UNKNOWN else score, id) for id, (piece, score) in enumerate(pieces))
        rules = described | {"added_tokens": [], "model": {"type": "Unigram", "vocab": [[UNKNOWN, 0]], "unk_id": 0}}
        with database.writing(db):
            db.execute("DELETE FROM pieces")
            db.executemany("REPLACE INTO pieces VALUES (?, ?, ?)", rows)
            db.execute("REPLACE INTO rules (rowid, body) VALUES (1, ?)", (json.dumps(rules),))
            database.note_as_of(db, stamp)
