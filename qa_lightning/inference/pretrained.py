"""A Hugging Face question-answering model as one of our models."""

import re
from pathlib import Path

from qa_lightning.decoding import Decoder
from qa_lightning.extras import import_extra
from qa_lightning.features.featurizer import Featurizer
from qa_lightning.features.subwords import Subwords, fetch_subwords
from qa_lightning.inference.model import Model
from qa_lightning.readers import TransformerReader
from qa_lightning.records import UserError

_SQUAD_2 = re.compile(r"squad[-_ ]?v?2", re.IGNORECASE)


def load_pretrained(name: str) -> Model:
    arrays = fetch_subwords(name)
    window = min(384, arrays["positions"].item() * 3 // 4)
    featurizer = Featurizer(subwords=name, window=window, overlap=window // 3)
    reader = TransformerReader(Subwords(arrays, name).inputs(featurizer))
    if reader.untrained:
        raise UserError(
            f"{name} is not trained to answer questions: it lacks {reader.untrained[0]}. "
            f"Train it with: qa fit --config transformer --data.featurizer.subwords {name}"
        )
    decoder = Decoder(max_answer_tokens=30, no_answer_margin=0.0 if _knows_no_answer(name) else None)
    blueprint = {"class_path": "qa_lightning.readers.TransformerReader"}
    return Model(reader.eval(), blueprint, featurizer, Subwords(arrays), decoder)


def _knows_no_answer(name: str) -> bool:
    """Whether its model card lists SQuAD 2.0 as training data. Its weights cannot tell."""
    hub = import_extra("huggingface_hub", "transformers")
    try:
        card = Path(name, "README.md") if Path(name).is_dir() else hub.hf_hub_download(name, "README.md")
        return bool(_SQUAD_2.search(str((hub.metadata_load(card) or {}).get("datasets"))))
    except OSError, ValueError, hub.errors.EntryNotFoundError:
        return False
