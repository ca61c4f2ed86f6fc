import shutil

import pytest

from qa_lightning.analysis import System, evaluate, write_report
from qa_lightning.records import Example, Gold

MARKUP = "</script><!--<img src=x onerror=alert(1)><u>&amp;{{ 7 }}</u>"
EMOJI = "İzmir 🙂  cafe\u0301\r\nopened in\u00a01921. It shut 🐝 in 1950, not 1921."
LONG = "Bees hum. " * 200 + "Mira listens. " + "Bees hum. " * 200
EXAMPLES = [
    Example("emoji", "When did the cafe open?", EMOJI, (Gold("1921", 26),)),
    Example("overlap", "How did it end?", EMOJI, (Gold("shut 🐝 in", 35),)),
    Example(MARKUP, f"What is {MARKUP}?", f"It is {MARKUP}.", (Gold(MARKUP, 6),), MARKUP),
    Example("long", "Who listens?", LONG, (Gold("Mira", 2000),)),
    *(Example(f"q{n}", f"Where is hive {n}?", "It is in Oslo.", (Gold("Oslo", 9),)) for n in range(26)),
]
FIRST = {"emoji": "1921", "overlap": "in 1950", MARKUP: MARKUP, "long": "Bees"}
SECOND = FIRST | {"emoji": "1950", "long": "Mira", "q0": "Oslo"}


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, tmp_path):
    """A report on three systems, which must raise no error and ask for no other file."""
    report, log = tmp_path / "report.html", tmp_path / "metrics.csv"
    log.write_text("step,dev/f1,train_sample/f1\n10,40,50\n20,45,70\n")
    systems = [
        System("first", evaluate(EXAMPLES, FIRST), metrics_csv=log),
        System(MARKUP, evaluate(EXAMPLES, SECOND)),
        System("offsets", evaluate(EXAMPLES, FIRST), spans={"emoji": (55, 59)}),
    ]
    write_report(report, systems, dataset=MARKUP)
    errors, requests = [], []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        yield page
    assert (errors, requests) == ([], [report.as_uri()])


def questions(page):
    return page.locator("article h3").all_text_contents()


def marks(page, question):
    """The class, text and code point offset of each mark."""
    passage = page.locator("article", has_text=question).locator(".passage")
    pieces = passage.evaluate("p => [...p.childNodes].map(node => [node.className, node.textContent])")
    starts = [sum(len(text) for _, text in pieces[:index]) for index in range(len(pieces))]
    return [(kind, text, start) for (kind, text), start in zip(pieces, starts, strict=True) if kind]


def test_marks_lie_in_the_right_place_after_an_emoji(page):
    assert marks(page, "cafe open") == [("gold predicted", "1921", 26)]
    assert marks(page, "it end") == [
        ("gold", "shut 🐝 ", 35),
        ("gold predicted", "in", 42),
        ("predicted", " 1950", 44),
    ]
    page.locator("article", has_text="cafe open").get_by_role("button", name="offsets").click()
    assert marks(page, "cafe open") == [("gold", "1921", 26), ("predicted", "1921", 55)]

    passage = page.locator("article", has_text="Who listens").locator(".passage")
    assert len(passage.text_content()) < 600
    for _ in range(2):
        passage.get_by_role("button").first.click()
    assert passage.text_content() == LONG


def test_filters(page):
    assert (page.text_content("#count"), len(questions(page))) == ("30 of 30 questions", 20)
    page.click("#more")
    assert (len(questions(page)), page.is_visible("#more")) == (30, False)

    page.select_option("[name=type]", "where")
    assert page.text_content("#count") == "26 of 30 questions"
    page.fill("[name=text]", "HIVE 25")
    assert questions(page) == ["Where is hive 25?"]
    page.select_option("[name=outcome]", "exact")
    assert questions(page) == []

    page.locator("#scores").get_by_text("Partial overlap").first.click()
    assert questions(page) == ["How did it end?"]
    page.get_by_text(f"2 that only {MARKUP} gets right").click()
    assert questions(page) == ["Who listens?", "Where is hive 0?"]
    page.get_by_text("1 that only first gets right").click()
    assert questions(page) == ["When did the cafe open?"]


def test_markup_stays_text_and_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.fill("[name=text]", "<img")
    assert questions(page) == [f"What is {MARKUP}?"]
    assert marks(page, "What is") == [("gold predicted", MARKUP, 6)]
    assert page.text_content("article > small") == f"{MARKUP} · what · {MARKUP}"
    assert page.locator("article .texts").all_text_contents() == [MARKUP] * 4
    assert page.title() == f"first vs {MARKUP} vs offsets on {MARKUP}"
    assert page.locator("img, u").count() == 0
    assert page.locator("#training polyline").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 360
