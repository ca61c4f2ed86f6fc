import re

from benchmarks import table
from tests.support import ROOT, ROWS


def test_the_results_page_is_what_the_results_files_give():
    assert sorted(table.PUBLISHED) == ROWS
    assert table.PAGE.read_text(encoding="utf-8") == table.page()


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
