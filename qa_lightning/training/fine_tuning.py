"""`qa fit --init`: training that starts from a trained model."""

import json
from collections.abc import Callable, Collection
from pathlib import Path

from qa_lightning.bundled import CONFIGS
from qa_lightning.inference.model import Model
from qa_lightning.inference.onnx_reader import OnnxReader
from qa_lightning.inference.opening import open_model
from qa_lightning.readers import Reader, TransformerReader
from qa_lightning.records import Inputs, UserError
from qa_lightning.training.cli import FitCLI


def open_trainable(name: str, trust: Collection[str]) -> Model:
    model = open_model(name, trust)
    # Also, nothing has checked the classes that an exported model's manifest names.
    if isinstance(model.reader, OnnxReader):
        raise UserError("An exported model cannot be trained. Give --init the model that it was made from.")
    return model


def fine_tuning_args(model: Model) -> list[str]:
    """The recipe and the model's own settings. The user's options follow them, and so win."""
    recipe = "finetune_transformer" if isinstance(model.reader, TransformerReader) else "finetune"
    manifest = model.manifest()
    own = {
        "model": {"reader": manifest["reader"], "decoder": manifest["decoder"]},
        "data": {"featurizer": manifest["featurizer"]},
    }
    return ["--config", str(CONFIGS / f"{recipe}.yaml"), "--config", json.dumps(own)]


def start_from(model: Model, cli: FitCLI) -> None:
    """Give the run the model's vocabulary, and its reader the model's weights."""
    sources = (cli.datamodule.settings.featurizer.subwords, model.featurizer.subwords)
    if len({source and Path(source).resolve() for source in sources}) > 1:
        raise UserError("--init brings its own vocabulary, so leave data.featurizer.subwords as it is.")
    build: Callable[[Inputs], Reader] = cli.model.build_reader

    def build_trained(inputs: Inputs) -> Reader:
        reader = build(inputs)
        try:
            reader.load_state_dict(model.reader.state_dict())
        except RuntimeError:
            raise UserError(
                "--init brings its own architecture, and these settings describe another."
            ) from None
        return reader

    cli.model.build_reader = build_trained
    cli.datamodule.preparation.vocabulary = model.vocabulary
