"""Parts that see one word at a time, and so run once for each distinct word of a batch."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, dropout1d, embedding

from qa_lightning.records import Inputs


class Embedding(nn.Module):
    """Maps word vectors (V, width) and characters (V, letters; 0 is padding) to (V, output_width)."""

    output_width: int


class WordVectors(Embedding):
    """The frozen word vectors. The featurizer looks them up, so they are no weights.

    Args:
        hide_words: Share of a training batch's distinct words whose vector is dropped whole. The reader must
            then go by spelling and context, and cannot learn passages by heart.
        hide_values: Share of single values that is dropped in training.
    """

    def __init__(self, inputs: Inputs, *, hide_words: float = 0.0, hide_values: float = 0.0) -> None:
        super().__init__()
        self.output_width = inputs.vector_width
        self.hide_words, self.hide_values = hide_words, hide_values

    def forward(self, vectors: Tensor, characters: Tensor) -> Tensor:
        if not self.training:
            return vectors
        return dropout(dropout1d(vectors, self.hide_words), self.hide_values)


class CharacterCNN(Embedding):
    """Convolutions with ReLU over a word's characters, then the maximum over the word.

    Args:
        character_width: Width of a character's vector. Pretrained vectors are projected to it.
        filters: Output width of each convolution.
        kernel: Characters that a convolution sees, centred on its position.
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        character_width: int = 16,
        filters: tuple[int, ...] = (32, 32, 100),
        kernel: int = 3,
    ) -> None:
        super().__init__()
        self.output_width = filters[-1]
        if inputs.character_vectors is None:
            self.table = nn.Parameter(torch.randn(inputs.alphabet_size, character_width))
            self.projection: nn.Module = nn.Identity()
        else:
            self.table = nn.Parameter(torch.tensor(inputs.character_vectors))
            self.projection = nn.Linear(self.table.shape[1], character_width)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(before, after, (1, kernel), padding="same")
            for before, after in pairwise((character_width, *filters))
        )

    def forward(self, vectors: Tensor, characters: Tensor) -> Tensor:
        # The words are the rows of one channels-last image, the layout that convolves fastest.
        states = embedding(characters, self.projection(self.table))[None].permute(0, 3, 1, 2)
        real = (characters > 0)[None, None]
        states = states * real
        for convolution in self.convolutions:
            states = convolution(states).relu() * real
        return nn.functional.max_pool2d(states, (1, int(characters.shape[1])))[0, :, :, 0].T


class Mixer(nn.Module):
    """Maps a word's joined embeddings (V, width) to (V, output_width)."""

    output_width: int


class Projection(Mixer):
    """A linear layer and a layer norm, which make the layers above narrower.

    Args:
        width: Output width.
    """

    def __init__(self, input_width: int, *, width: int = 128) -> None:
        super().__init__()
        self.output_width = width
        self.linear = nn.Linear(input_width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor) -> Tensor:
        return self.norm(self.linear(words))


class Highway(Projection):
    """A projection, then layers of x <- t * relu(W x) + (1 - t) * x with the gate t = sigmoid(W' x).

    Args:
        width: Output width.
        layers: Number of highway layers.
    """

    def __init__(self, input_width: int, *, width: int = 200, layers: int = 2) -> None:
        super().__init__(input_width, width=width)
        self.layers = nn.ModuleList(nn.Linear(width, 2 * width) for _ in range(layers))

    def forward(self, words: Tensor) -> Tensor:
        x = super().forward(words)
        for layer in self.layers:
            update, gate = layer(x).chunk(2, -1)
            x = x + gate.sigmoid() * (update.relu() - x)
        return x
