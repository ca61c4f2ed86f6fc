import re

from benchmarks import score_tables, table
from tests.support import ROOT, ROWS


def test_the_pages_figures_are_what_the_results_files_give():
    assert sorted(score_tables.PUBLISHED) == ROWS
    for path in table.PAGES:
        assert path.read_text(encoding="utf-8") == table.page(path)


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
