"""Recorded figures, and Markdown tables to show them in."""

import json
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]
UNMEASURED = "not measured"


def load(name: str):
    file = ROOT / "results" / f"{name}.json"
    return json.loads(file.read_bytes()) if file.exists() else None


def save(name: str, figures: dict) -> None:
    file = ROOT / "results" / f"{name}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(figures, indent=2) + "\n")


def from_result(name: str, command: str) -> Callable:
    """A table of one file's figures, with the command, the machine and the commit that gave them."""

    def wrap(make: Callable[[dict], str]) -> Callable[[], str]:
        def text() -> str:
            if not (figures := load(name)):
                return f"{UNMEASURED.capitalize()}."
            return f"{make(figures)}\n\n`{command}` on {figures['hardware']}, at {figures['commit']}."

        return text

    return wrap


def pair(scores: dict | list[float]) -> str:
    exact_match, f1 = (scores["exact_match"], scores["f1"]) if isinstance(scores, dict) else scores
    return f"{exact_match:.1f} / {f1:.1f}"


def table(*rows: list[object]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])
