"""The tables of docs/performance.md."""

from collections.abc import Callable

from benchmarks.figures import from_result, load, table

SQUAD_QUESTIONS = 87_599
RATE = "questions_per_second"


def _from_part(name: str) -> Callable:
    return from_result(f"speed/{name}", f"make bench PARTS={name}")


def _beside_allennlp(figures: dict, runs: dict[str, dict]) -> str:
    peer = figures["AllenNLP"][RATE]
    return table(
        ["Training", "Questions a second", "Times AllenNLP", "Peak GB"],
        ["AllenNLP 2.10.1 BiDAF", peer, "", ""],
        *(
            [name, round(run[RATE]), f"{run[RATE] / peer:.1f}", run["gigabytes"]]
            for name, run in runs.items()
        ),
    )


@_from_part("training")
def training(figures: dict) -> str:
    epoch = SQUAD_QUESTIONS / figures["AllenNLP"][RATE]
    runs = {
        "`bidaf_cnn`": figures["bidaf_cnn"],
        "`bidaf_cnn --trainer.devices 1`": figures["bidaf_cnn, one process"],
        "`fast`": figures["fast"][0],
    }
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
    return f"{_beside_allennlp(figures, runs)}\n\n{seeds}"


@_from_part("efficiency")
def efficiency(figures: dict) -> str:
    runs = {
        "`bidaf_cnn`": figures["passages"],
        "`bidaf_cnn`, five epochs in six on excerpts, as in a full run": figures["excerpts"],
    }
    limit = figures["gflops"]
    work = 6 * load("bidaf_cnn")["parameters"] * figures["passage_tokens"] / 1e9
    distance = (
        f"A large matrix product runs at {limit} GFLOP/s here. At six operations for each weight and "
        f"passage token, `bidaf_cnn` needs about {work:.1f} GFLOP a question, so it reaches about "
        f"{work * figures['passages'][RATE] / limit:.0%} of that rate."
    )
    return f"{_beside_allennlp(figures, runs)}\n\n{distance}"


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


@_from_part("shipped")
def shipped(figures: dict) -> str:
    documents = table(
        ["Words in one document, `default`", "Seconds", "Peak GB"],
        *(
            [f"{int(words):,}", each["seconds"], each["gigabytes"]]
            for words, each in figures["documents"].items()
        ),
    )
    return f"{_beside_the_pipeline(figures)}\n\n{documents}"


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
        ["Training questions", "Seconds to prepare", "Training, questions a second", "Peak GB in training"],
        *(
            [f"{int(size):,}", round(each["prepare"]), round(each[RATE]), each["gigabytes"]]
            for size, each in figures["sizes"].items()
        ),
    )
