"""The tables of docs/results.md."""

from benchmarks.figures import UNMEASURED, from_result, load, pair, table
from qa_lightning.analysis.intervals import difference_interval

PUBLISHED = {
    "baseline": "28.8 / 39.7",
    "baseline_cnn": "26.1 / 36.9",
    "baseline_cnn_pretrained": "26.4 / 37.6",
    "baseline_features": "40.3 / 54.7",
    "bidaf": "62.7 / 73.7",
    "bidaf_cnn": "63.1 / 74.0",
    "bidaf_self_attention": "51.0 / 66.9",
    "bidaf_features": "53.4 / 67.2",
    "match_lstm": "25.6 / 35.5",
    "bidaf_original": "67.7 / 77.3",
    "drqa": "69.5 / 78.8",
    "rnet": "71.1 / 79.5",
    "chunk_reader": "62.5 / 71.2",
    "regression": "40.0 / 51.0",
    "fast": "",
    "best": "",
}
FIRST_WORD_PUBLISHED = {
    "what": "18 / 29",
    "how": "35 / 43",
    "who": "20 / 32",
    "when": "51 / 55",
    "which": "20 / 31",
    "in": "39 / 46",
    "where": "24 / 36",
    "why": "9 / 28",
}
COMPARISONS = [
    ("The character CNN", "bidaf_cnn", "bidaf"),
    ("Word features", "bidaf_features", "bidaf"),
    ("Self-attention and a deeper encoder", "bidaf_self_attention", "bidaf"),
    ("The deeper encoder alone", "bidaf-deep_encoder", "bidaf"),
    ("Self-attention alone", "bidaf_self_attention", "bidaf-deep_encoder"),
]
ABLATIONS = {
    "none": "`best` as it is",
    "no_excerpts": "Five epochs on whole passages, without excerpts",
    "narrow": "Width 128, not 192",
    "no_joint_attention": "One more LSTM layer in `Fusion`, in place of `JointAttention`",
    "no_hiding": "No word vectors hidden",
    "no_overlap_reward": "No reward for overlap",
}


def rows() -> str:
    def cells(name: str) -> list[object]:
        if not (result := load(name)):
            return [UNMEASURED, "", "", "", ""]
        return [
            pair(result),
            result["epochs"],
            round(result["minutes"]),
            f"{result['parameters'] / 1e6:.2f}M",
            result["hardware"],
        ]

    baseline = load("baseline")
    return table(
        ["Config", "Published EM / F1", "Our EM / F1", "Epochs", "Minutes", "Parameters", "Hardware"],
        *([f"`{name}`", published, *cells(name)] for name, published in PUBLISHED.items()),
    ) + (
        f"\n\nHuman agreement on the dev file is {pair(baseline['human_agreement'])}. With start and end "
        f"chosen separately, as in its report, `baseline` scores {pair(baseline['separate_argmax'])}."
    )


def comparisons() -> str:
    def cells(changed: str, control: str) -> list[str]:
        if not (load(changed) and load(control)):
            return [UNMEASURED, ""]
        if load(changed)["epochs"] != load(control)["epochs"]:
            raise SystemExit(f"{changed} and {control} were not trained for equally many epochs.")
        gains, passages = [], []
        pairs = zip(load(f"by_passage/{changed}"), load(f"by_passage/{control}"), strict=True)
        for passage, ((count, new), (_, old)) in enumerate(pairs):
            gains += [(new - old) / count] * count
            passages += [str(passage)] * count
        low, high = difference_interval(gains, passages)
        verdict = "helps" if low > 0 else "hurts" if high < 0 else "unclear"
        return [f"{sum(gains) / len(gains):+.1f} ({low:+.1f} to {high:+.1f})", verdict]

    return table(
        ["Change", "Compared", "F1 difference (95% interval)", "Verdict"],
        *(
            [title, f"`{changed}` with `{control}`", *cells(changed, control)]
            for title, changed, control in COMPARISONS
        ),
    )


def first_words() -> str:
    result = load("match_lstm")
    return table(
        ["EM / F1", *FIRST_WORD_PUBLISHED],
        ["Report", *FIRST_WORD_PUBLISHED.values()],
        [
            "Ours",
            *(pair(result["first_word"][word]) if result else UNMEASURED for word in FIRST_WORD_PUBLISHED),
        ],
    )


def ablations() -> str:
    runs = {title: load(f"ablations/{name}") for name, title in ABLATIONS.items()}
    whole = load("ablations/none")
    changes = table(
        ["Run", "EM / F1", "F1 difference", "Minutes"],
        *(
            [title, pair(run), "" if run == whole else f"{run['f1'] - whole['f1']:+.1f}", run["minutes"]]
            for title, run in runs.items()
        ),
    )
    return f"{changes}\n\n`python -m benchmarks.ablations` on {whole['hardware']}, at {whole['commit']}."


@from_result("amazon", "python -m benchmarks.other_domain FILE")
def other_domain(figures: dict) -> str:
    return table(["Config", "EM / F1"], *([f"`{row}`", pair(figures[row])] for row in ("fast", "best")))
