"""The project's W&B workspace: which panels show the keys that `qa fit` and `qa test` log."""

from typing import Any

import wandb

from qa_lightning.analysis import QUESTION_TYPES
from qa_lightning.extras import import_extra
from qa_lightning.records import UserError
from qa_lightning.training.tracking import STEP, bar_charts

_METRICS = {"f1": "F1", "exact_match": "EM"}


def sections() -> dict[str, list[dict[str, Any]]]:
    """Each section's panels, as the name and the arguments of a class of wandb-workspaces."""

    def lines(title: str, *keys: str) -> dict[str, Any]:
        return {"panel": "LinePlot", "title": title, "x": STEP, "y": list(keys)}

    return {
        "Scores": [
            lines(f"{title} on dev and on a training sample", f"dev/{metric}", f"train_sample/{metric}")
            for metric, title in _METRICS.items()
        ],
        "Training": [
            lines("Loss", "train/loss"),
            lines("Learning rate", "train/learning_rate"),
            lines("Questions a second", "train/questions_per_second"),
        ],
        "Question types": [
            lines(f"Dev {title} by question type", *(f"dev/{metric}/{kind}" for kind in QUESTION_TYPES))
            for metric, title in _METRICS.items()
        ],
        "Test": [
            {"panel": "BarPlot", "title": "EM and F1", "metrics": [f"test/{metric}" for metric in _METRICS]},
            *(
                {
                    "panel": "CustomChart",
                    "query": {"summaryTable": {"tableKey": f"test/{name}_table"}},
                    "chart_name": "wandb/bar/v0",
                    "chart_fields": {"label": "group", "value": value},
                    "chart_strings": {"title": title},
                }
                for name, (title, value) in bar_charts().items()
            ),
        ],
    }


def build_workspace(entity: str, project: str) -> Any:
    workspaces = import_extra("wandb_workspaces.workspaces", "dashboard")
    panels = import_extra("wandb_workspaces.reports.v2", "dashboard")

    def section(name: str, entries: list[dict[str, Any]]) -> Any:
        return workspaces.Section(
            name, [getattr(panels, entry.pop("panel"))(**entry) for entry in entries], is_open=True
        )

    return workspaces.Workspace(entity, project, "Readers", [section(*item) for item in sections().items()])


def create_dashboard(entity: str | None, project: str) -> str:
    """Save the workspace to W&B, and return its address."""
    try:
        if not wandb.login(prompt=False, verify=False):
            raise UserError("This needs W&B online: run `wandb login`, or see the definition with --print.")
        return build_workspace(entity or wandb.Api().default_entity or "", project).save().url
    except wandb.Error as error:
        raise UserError(f"W&B refused: {str(error).splitlines()[0]}") from None
