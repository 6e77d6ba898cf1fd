"""Every weight of ranking and of when to speak. `benchmarks/fit.py` writes them: run it after changing a signal."""

import json
from collections.abc import Sequence
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

FILE = Path(__file__).with_name("weights.json")


@cache
def _tables() -> dict[str, dict[str, float]]:
    tables: dict[str, dict[str, float]] = json.loads(FILE.read_bytes())
    return tables


@cache
def _in_order(table: str, fields: tuple[str, ...]) -> Sequence[float]:
    return [_tables()[table][name] for name in fields]


def odds(table: str, signals: NamedTuple) -> float:
    """Log-odds, by the weights of one table."""
    return float(sum(map(mul, signals, _in_order(table, signals._fields))))
