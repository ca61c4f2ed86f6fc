"""The tables of docs/performance.md."""

from collections.abc import Callable

from benchmarks.figures import from_result, load, table

SQUAD_QUESTIONS = 87_599
RATE = "questions_per_second"


def _from_part(name: str) -> Callable:
    """A table for each precision in which the part was measured."""

    def wrap(make: Callable[[dict], str]) -> Callable[[], str]:
        files = [f"speed/{name}-{precision}" for precision in ("bf16-mixed", "32-true")]
        measured = [file for file in files if load(file)] or files[:1]
        return lambda: "\n\n".join(from_result(file, f"make bench PARTS={name}")(make)() for file in measured)

    return wrap


@_from_part("training")
def training(figures: dict) -> str:
    peer = figures["AllenNLP"][RATE]
    runs = {name: run for name, run in figures.items() if name.startswith("bidaf_cnn")}
    rates = table(
        ["Training", "Questions a second", "Times AllenNLP", "Peak GB"],
        ["AllenNLP 2.10.1 BiDAF", peer, "", ""],
        *(
            [name, round(run[RATE]), f"{run[RATE] / peer:.1f}", run["gigabytes"]]
            for name, run in (runs | {"fast": figures["fast"][0]}).items()
        ),
    )
    epoch = SQUAD_QUESTIONS / peer
    seeds = table(
        [
            "`fast`, seed",
            "Dev F1",
            "Seconds for the whole `qa fit`",
            f"Share of an AllenNLP epoch ({epoch / 60:.0f} min)",
        ],
        *(
            [seed, run["f1"], round(run["seconds"]), f"{run['seconds'] / epoch:.1%}"]
            for seed, run in enumerate(figures["fast"])
        ),
    )
    return "\n\n".join([rates, seeds, *([_distance(figures)] if "limit" in figures else [])])


def _distance(figures: dict) -> str:
    limit = figures["limit"]["gflops"]
    work = 6 * load("bidaf_cnn")["parameters"] * figures["limit"]["passage_tokens"] / 1e9
    return (
        f"A large matrix product runs at {limit} GFLOP/s on this machine. At six operations for each weight "
        f"and passage token, `bidaf_cnn` needs about {work:.1f} GFLOP a question, so it reaches about "
        f"{work * figures['bidaf_cnn'][RATE] / limit:.0%} of that rate."
    )


@_from_part("transformer_training")
def transformer_training(figures: dict) -> str:
    usual, ours = figures["usual"][RATE], figures["ours"]
    return table(
        ["Training", "Questions a second", "Peak GB"],
        ["transformers 5.2.0, the usual recipe", usual, ""],
        ["`transformer_small`", f"{ours[RATE]} ({ours[RATE] / usual:.1f}×)", ours["gigabytes"]],
    )


def _beside_the_pipeline(figures: dict) -> str:
    peer = figures["pipeline"]

    def cells(ours: dict) -> list[object]:
        return [
            f"{ours[RATE]:.0f} ({ours[RATE] / peer[RATE]:.1f}×)",
            f"{ours['milliseconds']} ({peer['milliseconds'] / ours['milliseconds']:.1f}×)",
            ours["sample_f1"],
            ours["f1"],
        ]

    return table(
        ["Reader", "Questions a second", "Milliseconds for one", "F1 on the sample", "Dev F1"],
        ["transformers 5.2.0 pipeline, DistilBERT", peer[RATE], peer["milliseconds"], peer["sample_f1"], ""],
        *([f"`Predictor`, {name}", *cells(ours)] for name, ours in figures["readers"].items()),
    )


answering = _from_part("answering")(_beside_the_pipeline)
distilbert = _from_part("distilbert")(_beside_the_pipeline)


@_from_part("documents")
def documents(figures: dict) -> str:
    return table(
        ["Words in one document", "Seconds", "Peak GB"],
        *(
            [f"{int(words):,}", each["seconds"], each["gigabytes"]]
            for words, each in figures["words"].items()
        ),
    )


@_from_part("commands")
def commands(figures: dict) -> str:
    times = table(
        ["`qa`", *figures["seconds"]], ["Seconds", *(f"{each:.1f}" for each in figures["seconds"].values())]
    )
    return f"{times}\n\nThe report has {figures['report_megabytes']} MB."


@_from_part("rows")
def rows(figures: dict) -> str:
    return table(
        ["Config", "Training, questions a second", "Peak GB", "Answering, questions a second"],
        *(
            [f"`{name}`", round(row[RATE]), row["gigabytes"], round(row["answering"])]
            for name, row in figures["rows"].items()
        ),
    )


@_from_part("scale")
def scale(figures: dict) -> str:
    return table(
        ["Training questions", "Seconds to prepare", "Peak GB in training"],
        *(
            [f"{int(size):,}", round(each["prepare"]), each["gigabytes"]]
            for size, each in figures["sizes"].items()
        ),
    )
