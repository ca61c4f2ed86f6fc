"""What all readers have in common."""

from collections.abc import Iterable

from torch import Tensor, nn

from qa_lightning.nn import Tokens
from qa_lightning.records import Inputs, UserError

type Batch = dict[str, Tensor]


class Reader(nn.Module):
    """Maps a `Batch` to `Scores`. It is built from the `Inputs` that its featurizer reports."""


def require_words(inputs: Inputs, tags: Iterable[str] = ()) -> None:
    if inputs.encoder:
        raise UserError("This reader reads words, so data.featurizer.subwords must be null.")
    if missing := sorted(set(tags) - set(inputs.tags)):
        raise UserError(
            f"This reader needs tags that the featurizer does not compute: {', '.join(missing)}. "
            f"Set data.featurizer.tags to [{', '.join([*inputs.tags, *missing])}]."
        )


def tokens_of(batch: Batch, tags: Iterable[str]) -> tuple[Tokens, Tokens]:
    """Passage and question tokens, one row for each question."""

    def side(name: str, rows: Tensor | slice) -> Tokens:
        words = batch[name][rows]
        tag_ids = {tag: batch[f"{name}_{tag}"][rows] for tag in tags}
        forms = {form: batch[form][words] for form in ("lower", "stem")}
        return Tokens(words > 0, {"word": words, **forms, **tag_ids})

    return side("passage", batch["passage_row"]), side("question", slice(None))
