"""Ask semble the queries on stdin about one folder. Run by code_search.py, with a Python that has semble."""

import json
import sys
import tempfile

import numpy
from model2vec import StaticModel
from semble import SembleIndex
from tokenizers import Tokenizer, models

try:
    index = SembleIndex.from_path(sys.argv[1])
    alpha = None
except Exception:
    print("semble's model could not be fetched, so it runs without vectors.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as blank:
        StaticModel(numpy.ones((1, 8), "float32"), Tokenizer(models.WordLevel({"[UNK]": 0}, "[UNK]"))).save_pretrained(
            blank
        )
        index = SembleIndex.from_path(sys.argv[1], model_path=blank)
        alpha = 0.0


def answer(query):
    five, many = ([result.chunk for result in index.search(query, top_k=count, alpha=alpha)] for count in (5, 30))
    return [chunk.file_path for chunk in many], "\n".join(f"{chunk.file_path}\n{chunk.content}" for chunk in five)


json.dump([answer(query) for query in json.load(sys.stdin)], sys.stdout)
