"""A model to ONNX. This uses torch's tracing exporter: it is deprecated, but the newer one fails on RNNs."""

import io
import warnings
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn

from qa_lightning.extras import import_extra
from qa_lightning.inference.model import Model
from qa_lightning.inference.onnx_reader import OnnxReader
from qa_lightning.readers import Batch, Reader
from qa_lightning.records import Example, UserError

_TRACED = [("Who rows?", "Ana rows."), ("Who sails to Oslo?", "Bo sails to Oslo on Fridays.")]
_HIVES = "Mira keeps twelve hives of bees on a roof, and Jon sells the honey at the harbour. "
_CHECKED = [
    ("How many hives of bees does Mira keep on the roof?", _HIVES * 3),
    ("Who sells?", _HIVES * 3),
    ("Who?", "Cy"),
]


class _Positional(nn.Module):
    def __init__(self, reader: Reader, names: list[str]) -> None:
        super().__init__()
        self.reader, self.names = reader, names

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.reader(dict(zip(self.names, tensors, strict=True))))


@torch.no_grad()
def export(model: Model) -> Model:
    """The same model with an ONNX reader, which is checked against the original at another shape."""
    if isinstance(model.reader, OnnxReader):
        raise UserError("This model is exported already.")
    for module in ("onnx", "onnxruntime"):
        import_extra(module, "onnx")
    traced, checked = (_batch(model, pairs) for pairs in (_TRACED, _CHECKED))
    expected = model.reader(checked)
    try:
        reader = OnnxReader(_trace(model.reader, traced, list(expected._fields)))
        torch.testing.assert_close(reader(checked), expected, atol=2e-3, rtol=1e-3)
    except Exception as error:  # The exporter and the runtime have many kinds of error.
        cause = str(error).strip().partition("\n")[0][:120]
        raise UserError(f"This reader cannot be exported for texts of any length: {cause}") from None
    return replace(model, reader=reader)


def _batch(model: Model, pairs: list[tuple[str, str]]) -> Batch:
    features = model.featurize([Example("", *pair) for pair in pairs])
    return features.batch(features.reading_batches()[0])


def _trace(reader: Reader, batch: Batch, outputs: list[str]) -> bytes:
    graph = io.BytesIO()
    for name in ("aten::mT", "aten::numpy_T"):
        torch.onnx.register_custom_op_symbolic(name, _swap_last_axes, 1)  # type: ignore[attr-defined]
    # Its warnings foretell faults that the check would find, and on failure it would print the whole graph.
    with warnings.catch_warnings(action="ignore"), patch.object(torch._C, "_jit_set_onnx_log_enabled"):
        torch.onnx.export(
            _Positional(reader, list(batch)).eval(),
            tuple(batch.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(batch),
            output_names=outputs,
            dynamic_axes={name: list(range(tensor.ndim)) for name, tensor in batch.items()},
            dynamo=False,
        )
    return graph.getvalue()


def _swap_last_axes(graph: Any, tensor: Any) -> Any:
    *leading, rows, columns = range(tensor.type().dim())
    return graph.op("Transpose", tensor, perm_i=[*leading, columns, rows])
