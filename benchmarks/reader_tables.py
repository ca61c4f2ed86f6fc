"""The shipped reader's tables, in its model card and in docs/answering.md."""

from benchmarks.figures import from_result, load, pair, table

MEASURE = "python -m benchmarks.default_reader measure"
OTHER_DOMAIN = "python -m benchmarks.other_domain FILE"


@from_result("default_reader", MEASURE)
def scores(figures: dict) -> str:
    dev, articles, amazon = figures["dev"], figures["articles"], load("amazon")["default"]
    return table(
        ["Test", "Questions", "EM / F1"],
        ["SQuAD 1.1 dev, through `qa predict`", f"{dev['total']:,}", pair(dev)],
        ["Every fifth of them, on its own passage", f"{articles['total']:,}", pair(articles["passage"])],
        ["The same, on its whole article as one text", f"{articles['total']:,}", pair(articles["article"])],
        [
            f"SQuADShifts' Amazon reviews (Miller et al., 2020), from `{OTHER_DOMAIN}`",
            f"{amazon['total']:,}",
            pair(amazon),
        ],
    )


@from_result("default_reader", MEASURE)
def calibration(figures: dict) -> str:
    groups = table(
        ["Answers that score above", "Share of questions", "EM / F1"],
        *(
            [least, f"{group['share']:.0f}%", pair(group)]
            for least, group in figures["calibration"]["above"].items()
        ),
    )
    return (
        f"{groups}\n\nThe expected calibration error is {figures['calibration']['error']:.1f} points: the "
        "mean gap between score and exact match, over ten bins of equal width."
    )


@from_result("amazon", OTHER_DOMAIN)
def fine_tuning(figures: dict) -> str:
    run = figures["fine_tuning"]
    return table(
        ["Test questions", "EM / F1 before", "EM / F1 after", "Seconds for the whole `qa fit`"],
        [f"{run['after']['total']:,}", pair(run["before"]), pair(run["after"]), round(run["seconds"])],
    )
