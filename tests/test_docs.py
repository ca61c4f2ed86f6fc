import re

import yaml

from benchmarks import figures, score_tables, table
from tests.support import CONFIGS, ROOT, ROWS


def test_the_pages_figures_are_what_the_results_files_give():
    assert sorted(score_tables.PUBLISHED) == ROWS
    for path in table.PAGES:
        assert path.read_text(encoding="utf-8") == table.page(path)


def test_each_result_has_the_epochs_of_its_config():
    results = {row: result for row in ROWS if (result := figures.load(row))}
    configs = {row: yaml.safe_load((CONFIGS / f"{row}.yaml").read_text()) for row in results}
    assert results
    for row, result in results.items():
        assert result["epochs"] == configs[row]["trainer"]["max_epochs"], row


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
