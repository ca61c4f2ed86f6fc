"""The log-linear reader's features, computed for all spans of a batch at once."""

from collections.abc import Iterator
from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import pad

from qa_lightning.nn import Tokens
from qa_lightning.nn.scores import ahead

TAGS = ("lemma", "pos", "entity", "dependency", "head", "sentence")
_PRIME = 2**31 - 1
_NEAR = 4  # Tokens that count as next to a span.
_ANCHORS = 12  # Matched words from which dependency paths start.
_CLIMB = 3  # The most arcs on either side of a path's highest token.

# A feature is a tuple of integer tensors that broadcast together. Each combination of values has one weight.
type Feature = tuple[Tensor, ...]


class Spans:
    """Views of per-token values (B, T) from every span, as (B, T, K) for the span from t to t + k."""

    def __init__(self, tokens: Tokens, longest: int) -> None:
        self.tokens, self.longest = tokens, longest
        self.extent = torch.arange(longest, device=tokens.mask.device)
        # A root is a token of the span whose head is not another of them. A phrase has exactly one.
        arc = self.last(tokens.ids["head"])[:, :, None]
        head, extent = arc + self.extent, self.extent[:, None]
        roots = (self.extent <= extent) & ((head < 0) | (head > extent) | (arc == 0))
        self.root_count, self._root = roots.sum(3), roots.int().argmax(3)

    def first(self, values: Tensor) -> Tensor:
        return values[:, :, None]

    def last(self, values: Tensor) -> Tensor:
        return ahead(values, self.longest)

    def root(self, values: Tensor) -> Tensor:
        return self.last(values).gather(2, self._root)

    def total(self, values: Tensor) -> Tensor:
        return self.last(values).cumsum(2)

    def pattern(self, values: Tensor) -> Tensor:
        """A hash of the span's sequence of values."""
        return (mix(self.extent, self.last(values)).cumsum(2)) % _PRIME


def mix(*values: Tensor) -> Tensor:
    """One hash of several integers."""
    key = torch.tensor(1)
    for value in values:
        key = (key + value) % _PRIME
        key = (key * key + 48271 * key + 11) % _PRIME
    return key


def overlap_features(spans: Spans, same: Tensor, rarity: Tensor) -> Iterator[Feature]:
    """How much of the question lies in the span, to its left and right, and in its sentence; and lengths."""
    tokens = spans.tokens
    position = torch.arange(tokens.mask.shape[1], device=rarity.device)
    distance, in_sentence = position - position[:, None], tokens.same(tokens, "sentence")
    sides = [
        distance < 0,
        (distance < 0) & (distance >= -_NEAR),
        distance > 0,
        (distance > 0) & (distance <= _NEAR),
    ]
    bigram = (same & pad(same, (1, 0, 1, 0))[:, :-1, :-1]).any(2)
    # Integer weights keep the sums, and so the bins, the same in any precision.
    for weight, step in [((8 * rarity).long() * same.any(2), 4), (bigram.long(), 1), (tokens.mask.long(), 3)]:
        around = weight[:, None] * in_sentence
        left, near_left, right, near_right = ((around * side).sum(2) for side in sides)
        sentence = around.sum(2)
        left, right = spans.first(left) // step, spans.last(right) // step
        yield from [(left.clamp(max=12),), (right.clamp(max=12),), (left.clamp(max=4), right.clamp(max=4))]
        yield from [(spans.first(near_left) // step,), (spans.last(near_right) // step,)]
        yield spans.total(weight) // step, spans.extent
        yield (spans.first(sentence // step).clamp(max=16),)
        yield (spans.first((sentence.amax(1, keepdim=True) - sentence) // step).clamp(max=10),)


def pattern_features(spans: Spans, wh: Tensor, wh_phrase: Tensor) -> Iterator[Feature]:
    """What kind of phrase the span is, alone and crossed with the question word."""
    pos, entity, dependency, lemma = (
        spans.tokens.ids[tag] for tag in ("pos", "entity", "dependency", "lemma")
    )
    edges = [(spans.first(shift(tag, 1)), spans.first(tag)) for tag in (pos, entity, dependency)]
    edges += [(spans.last(shift(tag, -1)), spans.last(tag)) for tag in (pos, entity, dependency)]
    root = spans.root_count.clamp(max=3), spans.root(dependency), spans.root(pos)
    words = [
        (spans.first(shift(lemma, 1)),),
        (spans.first(lemma),),
        (spans.last(lemma),),
        (spans.last(shift(lemma, -1)),),
    ]
    for feature in [
        (spans.pattern(pos),),
        (spans.pattern(entity),),
        (spans.extent[None, None],),
        root,
        *edges,
        *words,
    ]:
        yield from [feature, (wh, *feature), (wh_phrase, *feature)]


def path_features(
    passage: Tokens, question: Tokens, same: Tensor, rarity: Tensor, asks_at: Tensor, wh: Tensor
) -> tuple[Tensor, list[Feature]]:
    """(B, anchors, T): whether a path leads from a matched word to each token, and its features."""
    anchors = (rarity * same.any(2)).argsort(dim=1, descending=True, stable=True)[:, :_ANCHORS]
    path = dependency_paths(passage, anchors)
    twin = same.int().argmax(2).gather(1, anchors)
    question_path = dependency_paths(question, asks_at)[:, 0].gather(1, twin)[:, :, None]
    pos = passage.ids["pos"].gather(1, anchors)[:, :, None]
    anchored = same.any(2).gather(1, anchors)[:, :, None] & (path > 0)
    return anchored, [(path,), (path, pos), (path, wh), (path, question_path)]


def dependency_paths(tokens: Tokens, sources: Tensor) -> Tensor:
    """(B, sources, length): a hash of the arcs' labels from each source to each token, 0 if it is too far."""
    here = torch.arange(tokens.mask.shape[1], device=sources.device).expand_as(tokens.mask)
    head = here + tokens.ids["head"]
    head = torch.where((head >= 0) & (head < tokens.mask.sum(1, keepdim=True)), head, here)
    climbs = [(here, torch.zeros_like(here))]  # An ancestor, and the labels on the way up to it.
    for _ in range(_CLIMB):
        top, labels = climbs[-1]
        climbs.append((head.gather(1, top), mix(labels, tokens.ids["dependency"].gather(1, top))))
    path = torch.zeros_like(sources[:, :, None] * here[:, None])
    for (top, up), (meeting, down) in product(climbs, climbs):
        meets = top.gather(1, sources)[:, :, None] == meeting[:, None]
        path = torch.where(
            meets & (path == 0), 1 + 3 * up.gather(1, sources)[:, :, None] + down[:, None], path
        )
    return path


def shift(values: Tensor, steps: int) -> Tensor:
    """(B, T) moved to the right, with zeros coming in."""
    return pad(values, (steps, -steps))
