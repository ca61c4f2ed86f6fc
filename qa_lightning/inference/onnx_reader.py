"""An exported reader, run by ONNX Runtime."""

import torch

from qa_lightning.extras import import_extra
from qa_lightning.machine import SMALL_READER
from qa_lightning.nn import BoundaryScores, Scores, SpanScores
from qa_lightning.readers import Batch, Reader


class OnnxReader(Reader):
    """Takes the graph as bytes, so that it can name no other file."""

    def __init__(self, graph: bytes) -> None:
        super().__init__()
        self.graph = graph
        runtime = import_extra("onnxruntime", "onnx")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads() if len(graph) > SMALL_READER else 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Batches run side by side.
        options.log_severity_level = 4  # Errors are raised as well.
        try:
            self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # The runtime's errors have no common base.
            raise ValueError(error) from None
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._scores = SpanScores if self._session.get_outputs()[0].name == "span" else BoundaryScores

    def forward(self, batch: Batch) -> Scores:
        outputs = self._session.run(None, {name: batch[name].cpu().numpy() for name in self._inputs})
        return self._scores(*map(torch.from_numpy, outputs))
