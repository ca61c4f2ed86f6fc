"""A trained reader with all that it needs, and the folder that holds it. The folder holds no pickle."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.numpy
import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from qa_lightning.decoding import Decoder
from qa_lightning.features.batches import Features
from qa_lightning.features.cache import Arrays
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.subwords import Subwords
from qa_lightning.features.tokens import tokenize
from qa_lightning.features.vocabulary import Vocabulary
from qa_lightning.features.word_table import WordTable
from qa_lightning.inference.blueprint import build_reader
from qa_lightning.inference.onnx_reader import OnnxReader
from qa_lightning.readers import Reader
from qa_lightning.records import Example, UserError
from qa_lightning.storage import staged

FORMAT = 1
MANIFEST = "manifest.json"
_WEIGHTS, _GRAPH = "weights.safetensors", "reader.onnx"
_DAMAGE = (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError, AttributeError)


@dataclass(frozen=True)
class Model:
    """`blueprint` is the reader's part of the config: nested `class_path` and `init_args`."""

    reader: Reader
    blueprint: dict[str, Any]
    featurizer: Featurizer
    vocabulary: Vocabulary
    decoder: Decoder

    def with_settings(self, **settings: Any) -> Model:
        """The same reader with other windows or another way to choose answers."""
        if unknown := settings.keys() - {"window", "overlap", *asdict(self.decoder)}:
            raise UserError(
                f"{min(unknown)} is no setting: use window, overlap, {', '.join(asdict(self.decoder))}."
            )
        windows = {name: settings.pop(name) for name in ("window", "overlap") if name in settings}
        return replace(
            self, featurizer=replace(self.featurizer, **windows), decoder=replace(self.decoder, **settings)
        )

    def featurize(self, examples: Sequence[Example]) -> Features:
        tokens = tokenize(examples, self.featurizer, self.vocabulary.split)
        return Features(tokens, self.featurizer, self.vocabulary)

    def manifest(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "reader": self.blueprint,
            "featurizer": asdict(self.featurizer),
            "decoder": asdict(self.decoder),
        }

    def save(self, folder: Path) -> None:
        with staged(folder) as draft:
            draft.mkdir()
            (draft / MANIFEST).write_text(json.dumps(self.manifest(), indent=2), encoding="utf-8")
            if isinstance(self.reader, OnnxReader):
                (draft / _GRAPH).write_bytes(self.reader.graph)
            else:
                # The format takes neither tied nor transposed weights.
                weights = {name: each.contiguous().clone() for name, each in self.reader.state_dict().items()}
                (draft / _WEIGHTS).write_bytes(safetensors.torch.save(weights))
            (draft / "vocabulary.safetensors").write_bytes(safetensors.numpy.save(self.vocabulary.arrays))

    def checkpoint_entry(self) -> dict[str, Any]:
        """What a Lightning checkpoint needs beside its weights to be a whole model."""
        vocabulary = {name: torch.tensor(array) for name, array in self.vocabulary.arrays.items()}
        return {"manifest": self.manifest(), "vocabulary": vocabulary}


def load_model(path: Path, trust: Collection[str] = ()) -> Model:
    """Open a model folder or a checkpoint. Of classes outside this package, only those in `trust` load."""
    try:
        if path.is_dir():
            manifest = json.loads((path / MANIFEST).read_bytes())
            check_format(manifest, path)
            vocabulary = _vocabulary(safetensors.numpy.load_file(path / "vocabulary.safetensors"))
            if (path / _GRAPH).exists():
                return _assemble(manifest, vocabulary, (path / _GRAPH).read_bytes(), trust)
            return _assemble(manifest, vocabulary, safetensors.torch.load_file(path / _WEIGHTS), trust)
        checkpoint = load_checkpoint(path)
        weights = {name.removeprefix("reader."): tensor for name, tensor in checkpoint["state_dict"].items()}
        return _assemble(
            checkpoint["qa_lightning"]["manifest"], checkpoint_vocabulary(checkpoint), weights, trust
        )
    except UserError:
        raise
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged or is no model: {' '.join(str(error).split())[:200]}") from None


def load_checkpoint(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"{path} does not exist.")
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        manifest = checkpoint["qa_lightning"]["manifest"]
    except Exception:  # A damaged pickle can raise nearly anything.
        raise UserError(f"{path} is damaged or is not a checkpoint of `qa fit`.") from None
    check_format(manifest, path)
    return checkpoint


def checkpoint_vocabulary(checkpoint: dict[str, Any]) -> Vocabulary:
    return _vocabulary(
        {name: tensor.numpy() for name, tensor in checkpoint["qa_lightning"]["vocabulary"].items()}
    )


def _vocabulary(arrays: Arrays) -> Vocabulary:
    return Subwords(arrays) if "tokenizer" in arrays else WordTable(arrays)


def check_format(manifest: dict[str, Any], path: Path) -> None:
    if manifest["format"] > FORMAT:
        raise UserError(
            f"{path} has format {manifest['format']}, from a newer release. Upgrade qa_lightning."
        )


def _assemble(
    manifest: dict[str, Any],
    vocabulary: Vocabulary,
    weights: dict[str, Tensor] | bytes,
    trust: Collection[str],
) -> Model:
    featurizer = Featurizer(**manifest["featurizer"] | {"tags": tuple(manifest["featurizer"]["tags"])})
    if isinstance(weights, bytes):
        reader: Reader = OnnxReader(weights)
    else:
        reader = build_reader(manifest["reader"], vocabulary.inputs(featurizer), trust)
        reader.load_state_dict(weights)
    return Model(reader.eval(), manifest["reader"], featurizer, vocabulary, Decoder(**manifest["decoder"]))
