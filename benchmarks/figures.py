"""Recorded figures, and Markdown tables to show them in."""

import json
from pathlib import Path

ROOT = Path(__file__).parents[1]
UNMEASURED = "not measured"


def load(name: str):
    file = ROOT / "results" / f"{name}.json"
    return json.loads(file.read_bytes()) if file.exists() else None


def table(*rows: list[object]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])
