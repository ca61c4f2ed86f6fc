"""Trains and tests a row, for results/<row>.json: `python -m benchmarks.results ROW [OVERLAY]`."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import torch
import yaml

from benchmarks.measuring import QA, commit, hardware, run_measured
from qa_lightning.analysis import human_agreement
from qa_lightning.analysis.runs import load_test
from qa_lightning.inference.model import load_model
from qa_lightning.training.runs import Run, new_folder

RESULTS = Path("results/gpu" if torch.cuda.is_available() else "results")


def main(row: str, *overlays: str) -> None:
    name = "-".join([row, *overlays])
    files = [f"configs/{row}.yaml", *(f"configs/overlays/{overlay}.yaml" for overlay in overlays)]
    fit = ["fit", *(word for file in files for word in ("--config", file))]
    code = commit()
    run = Run(new_folder(name))
    subprocess.run([*QA, "prepare", *fit[1:]], check=True)
    start = time.perf_counter()
    memory = run_measured([*QA, *fit, "--run_dir", str(run.folder)])
    minutes = (time.perf_counter() - start) / 60

    def test(*options: str) -> Path:
        subprocess.run([*QA, "test", "--run_dir", str(run.folder), *options], check=True)
        return max(run.folder.glob("test/*/metrics.json"), key=lambda file: file.stat().st_mtime).parent

    evaluation = load_test(test()).evaluation
    config = yaml.safe_load(run.config.read_text(encoding="utf-8"))
    result = {
        "exact_match": evaluation.exact_match,
        "f1": evaluation.f1,
        "questions": len(evaluation.results),
        "epochs": config["trainer"]["max_epochs"],
        "minutes": round(minutes, 1),
        "parameters": sum(weight.numel() for weight in load_model(run.model).reader.parameters()),
        "seed": config["seed_everything"],
        "hardware": hardware(),
        "commit": code,
        "command": " ".join(["qa", *fit]),
        "gigabytes_by_sixth_of_the_run": memory,
        "human_agreement": human_agreement([result.example for result in evaluation.results]),
        "first_word": {
            word: [group["exact_match"], group["f1"]]
            for word, group in evaluation.breakdown("first_word").items()
            if group["count"] >= 100
        },
    }
    if name == "baseline":  # Its report decodes this way.
        separate = load_test(test("--decoder.separate_argmax", "true")).evaluation
        result["separate_argmax"] = [separate.exact_match, separate.f1]

    # Enough to compare two rows passage by passage without their run folders.
    passages = defaultdict(list)
    for scored in evaluation.results:
        passages[scored.example.context].append(scored.f1)
    by_passage = [[len(scores), round(sum(scores), 1)] for scores in passages.values()]
    (RESULTS / "by_passage").mkdir(parents=True, exist_ok=True)
    (RESULTS / "by_passage" / f"{name}.json").write_text(json.dumps(by_passage, separators=(",", ":")) + "\n")
    (RESULTS / f"{name}.json").write_text(json.dumps(result, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
