"""Writes the docs' figures from results/, between each page's `generated` markers."""

import re
from pathlib import Path

from benchmarks import reader_tables, score_tables, speed_tables
from benchmarks.figures import ROOT

PAGES = {
    ROOT / "docs/results.md": score_tables,
    ROOT / "docs/performance.md": speed_tables,
    ROOT / "docs/answering.md": reader_tables,
    ROOT / "qa_lightning/default_reader/README.md": reader_tables,
}


def page(path: Path) -> str:
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{getattr(PAGES[path], found[2])()}\n{found[3]}",
        path.read_text(encoding="utf-8"),
        flags=re.S,
    )


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(page(path), encoding="utf-8")
