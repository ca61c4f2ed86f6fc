"""Each part against a plain transcription of its equations, on one unpadded example."""

import pytest
import torch
from torch import cat, relu, sigmoid, softmax, stack, tanh
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from qa_lightning import nn as parts
from qa_lightning.nn.cells import shift_keep_gates
from qa_lightning.nn.encoders import RecurrentLayer
from qa_lightning.nn.masking import Tokens, masked_softmax
from qa_lightning.nn.scores import boundary_scores, expected_overlap
from qa_lightning.records import Inputs
from qa_lightning.scoring import score_answer

T, J, WIDTH = 5, 3, 6


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def shaken(part):
    """Random weights throughout, since a zero or a one at the start would hide a missing term."""
    for weight in part.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return part.eval()


def tokens(length, **ids):
    return Tokens(
        torch.ones(1, length, dtype=torch.bool), {name: torch.tensor([row]) for name, row in ids.items()}
    )


def run(part):
    """Random passage and question states, and the part's output for them."""
    c, q = torch.randn(T, WIDTH), torch.randn(J, WIDTH)
    return c, q, shaken(part)(c[None], q[None], tokens(T), tokens(J))


def read(encoder, states):
    return encoder(states[None], torch.ones(1, len(states), dtype=torch.bool))[0]


def attend(scores, values):
    return sum(
        weight * value for weight, value in zip(softmax(stack(scores).flatten(), 0), values, strict=True)
    )


def pooled(pool, q):
    return attend([pool.score(q_j) for q_j in q], q)


def advance(cell, x, state):
    """One step of torch's own cell, with the state as (h, memory) for both kinds."""
    return cell(x, state) if isinstance(cell, torch.nn.LSTMCell) else (cell(x, state[0]), None)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("bidirectional", [True, False])
def test_recurrent_layer_equals_torchs_packed_one_in_values_and_gradients(cell, bidirectional):
    layer = RecurrentLayer(WIDTH, 4, cell, bidirectional).double()
    packed = type(layer.directions[0])(WIDTH, 4, bidirectional=bidirectional, batch_first=True).double()
    for rnn, suffix in zip(layer.directions, ["", "_reverse"], strict=False):
        for name, weight in rnn.named_parameters():
            getattr(packed, name + suffix).data.copy_(weight)
    lengths = torch.tensor([3, 7, 1, 5])
    mask = torch.arange(7) < lengths[:, None]
    x = torch.randn(4, 7, WIDTH, dtype=torch.double, requires_grad=True)

    ours = layer(x, mask) * mask[:, :, None]
    theirs, _ = pad_packed_sequence(
        packed(pack_padded_sequence(x, lengths, True, False))[0], batch_first=True
    )

    assert_close(ours, theirs)
    upstream = torch.randn_like(ours)
    assert_close(
        torch.autograd.grad(ours, [x, *layer.parameters()], upstream),
        torch.autograd.grad(theirs, [x, *packed.parameters()], upstream),
    )


def test_recurrent_stack_joins_its_normalised_layers():
    part, x = shaken(parts.Recurrent(WIDTH, hidden=4, layers=2, concatenate=True)), torch.randn(T, WIDTH)
    first = part.norms[0](read(part.layers[0], x))
    assert_close(read(part, x), cat([first, part.norms[1](read(part.layers[1], first))], 1))


def test_masked_softmax_stays_finite_in_half_precision():
    logits = torch.tensor([[2, 2, 90], [1, 1, 1]], dtype=torch.half, requires_grad=True)
    weights = masked_softmax(logits, torch.tensor([[True, True, False], [False, False, False]]))
    (weights * torch.arange(3)).sum().backward()
    assert weights.tolist() == [[0.5, 0.5, 0], [0, 0, 0]]
    assert logits.grad.isfinite().all()


@pytest.mark.parametrize("kernel", [3, 5])
def test_character_cnn(kernel):
    part = shaken(parts.CharacterCNN(Inputs(4, 9), character_width=3, filters=(4, 5), kernel=kernel))
    word = [2, 7, 3, 3]
    states = [part.table[character] for character in word]
    for convolution in part.convolutions:
        weight, reach = convolution.weight[:, :, 0], kernel // 2
        states = [
            relu(
                convolution.bias
                + sum(weight[:, :, j - i + reach] @ x for j, x in enumerate(states) if abs(j - i) <= reach)
            )
            for i in range(len(word))
        ]
    assert_close(part(None, torch.tensor([[*word, 0, 0, 0]]))[0], stack(states).amax(0))


def test_pretrained_character_vectors_are_the_start_and_stay_trainable():
    vectors = torch.randn(9, 7).numpy()
    part = parts.CharacterCNN(Inputs(4, 9, vectors))
    part(None, torch.tensor([[2, 3]])).sum().backward()
    assert (part.table.detach().numpy() == vectors).all()
    assert part.table.grad[2].abs().sum() > 0


def test_projection_and_highway():
    part, words = shaken(parts.Highway(WIDTH, width=4)), torch.randn(2, WIDTH)
    x = part.norm(part.linear(words))
    for layer in part.layers:
        t = sigmoid(layer(x)[:, 4:])
        x = t * relu(layer(x)[:, :4]) + (1 - t) * x
    assert_close(part(words), x)


def test_matches_term_frequency_and_tags():
    # "The cats saw the cat" and "cat The"
    passage = tokens(
        5, word=[1, 2, 3, 4, 5], lower=[4, 2, 3, 4, 5], lemma=[4, 5, 3, 4, 5], pos=[9, 8, 7, 9, 8]
    )
    question = tokens(2, word=[5, 1], lower=[5, 4], lemma=[5, 4])
    arguments = torch.zeros(1, 5, 2), None, passage, question
    assert (parts.Matches(2)(*arguments)[0] > 0).int().tolist() == [
        [1, 1, 1],
        [0, 0, 1],
        [0, 0, 0],
        [0, 1, 1],
        [1, 1, 1],
    ]
    assert parts.TermFrequency(2)(*arguments).flatten().tolist() == [1, 0.5, 0.5, 1, 0.5]
    tag = parts.Tag(2, kind="pos")
    assert_close(tag(*arguments)[0], tag.table.weight[[9, 8, 7, 9, 8]])


def test_aligned_embedding():
    x, y, output = run(part := parts.AlignedEmbedding(WIDTH))
    expected = [
        attend([relu(part.linear(x_i)) @ relu(part.linear(y_j)) / WIDTH**0.5 for y_j in y], y) for x_i in x
    ]
    assert_close(output[0], stack(expected))


def test_dot_attention():
    c, q, output = run(parts.DotAttention(WIDTH, WIDTH))
    assert_close(
        output[0], stack([cat([c_i, attend([c_i @ q_j / WIDTH**0.5 for q_j in q], q)]) for c_i in c])
    )


def test_bidaf_attention():
    c, q, output = run(part := parts.BiDAFAttention(WIDTH, WIDTH))
    w = cat([part.w_c, part.w_q, part.w_cq])
    s = [[w @ cat([c_i, q_j, c_i * q_j]) for q_j in q] for c_i in c]
    a = [attend(s_i, q) for s_i in s]
    summary = attend([max(s_i) for s_i in s], c)
    assert_close(output[0], stack([cat([c[i], a[i], c[i] * a[i], c[i] * summary]) for i in range(T)]))


def test_shifted_keep_gates_make_every_gru_hold_or_forget_its_state():
    cell, layer, x = torch.nn.GRUCell(WIDTH, 4), torch.nn.GRU(WIDTH, 4), torch.randn(1, WIDTH)
    both, h = torch.nn.ModuleList([cell, layer]), torch.full((1, 4), 5.0)
    shift_keep_gates(both, 50)
    assert_close(cat([cell(x, h), layer(x, h)[0]]), cat([h, h]))
    shift_keep_gates(both, -100)
    assert cat([cell(x, h), layer(x, h)[0]]).abs().max() <= 1  # Only the tanh of the new state is left.


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_residual_recurrent(cell):
    part, x = shaken(parts.ResidualRecurrent(WIDTH, cell=cell, layers=2)), torch.randn(T, WIDTH)
    assert part.layers[1].directions[0].mode == cell.upper()
    first = part.norms[0](x + 3 * read(part.layers[0], x))
    assert_close(read(part, x), part.norms[1](first + 3 * read(part.layers[1], first)))


def test_fusion():
    # "The cats saw the cat" and "cat The dog"
    passage = tokens(T, word=[1, 2, 3, 4, 5], lower=[4, 2, 3, 4, 5], stem=[4, 5, 3, 4, 5])
    question = tokens(J, word=[5, 1, 6], lower=[5, 4, 6], stem=[5, 4, 6])
    in_passage = torch.tensor([[1.0, 1, 1], [1, 1, 1], [0, 0, 0]])
    f = torch.tensor(
        [[1, 1, 1, 0.5, 0.5], [0, 0, 1, 0.5, 0.5], [0, 0, 0, 1, 0], [0, 1, 1, 0.5, 0.5], [1, 1, 1, 0.5, 0.5]]
    )
    same_stem = {(0, 1), (1, 0), (3, 1), (4, 0)}
    part, c, q = shaken(parts.Fusion(WIDTH, WIDTH)), torch.randn(T, WIDTH), torch.randn(J, WIDTH)
    output = part(c[None], q[None], passage, question)[0]

    q, w = read(part.read_question, q + part.question_features(2 * in_passage)), cat([part.w_q, part.w_cq])
    s = [
        [w @ cat([q[j], c[i] * q[j]]) + part.bonus * ((i, j) in same_stem) for j in range(J)]
        for i in range(T)
    ]
    a = stack([attend(s_i, q) for s_i in s])
    mixed = torch.nn.functional.gelu(part.mix(cat([c, a, c * a], 1)))
    assert_close(output, read(part.read_passage, part.norm(c + mixed + part.passage_features(2 * f))))


def test_joint_attention():
    stems = [4, 5, 3, 4, 5, 5, 4, 6]
    part, c, q = (
        shaken(parts.JointAttention(WIDTH, WIDTH, heads=2)),
        torch.randn(T, WIDTH),
        torch.randn(J, WIDTH),
    )
    output = part(c[None], q[None], tokens(T, stem=stems[:T]), tokens(J, stem=stems[T:]))[0]

    def head(h, i):
        y, own = cat([c, q]), slice(3 * h, 3 * h + 3)
        s = [
            part.query(c[i])[own] @ part.key(y[j])[own] / 3**0.5 + part.bonus[h] * (stems[i] == stems[j])
            for j in range(T + J)
        ]
        return attend(s, part.value(y)[:, own])

    a = stack([cat([head(0, i), head(1, i)]) for i in range(T)])
    assert_close(output, read(part.read, part.norm(c + part.output(a))))


def test_word_vectors_are_hidden_in_training_alone():
    vectors, inputs = torch.ones(2000, WIDTH), Inputs(WIDTH, 9)
    by_word = parts.WordVectors(inputs, hide_words=0.25)(vectors, None) == 0
    assert by_word.any(1).equal(by_word.all(1))
    assert by_word.float().mean() == pytest.approx(0.25, abs=0.03)
    by_value = parts.WordVectors(inputs, hide_values=0.25)(vectors, None) == 0
    assert by_value.float().mean() == pytest.approx(0.25, abs=0.03)
    assert by_value.all(1).float().mean() < 0.01
    assert parts.WordVectors(inputs, hide_words=0.5, hide_values=0.5).eval()(vectors, None).equal(vectors)


def test_expected_overlap_weighs_each_spans_f1_by_its_probability():
    mask = torch.tensor([[True] * T + [False]])
    start, end = torch.randn(2, 1, T + 1)
    spans = [(first, last) for first in range(T) for last in range(first, min(first + 3, T))]
    f1 = [score_answer(" ".join("vwxyz"[first : last + 1]), ["w x"])[1] / 100 for first, last in spans]
    expected = attend([start[0, first] + end[0, last] for first, last in spans], f1)
    band = boundary_scores(start, end, mask).band(3)
    assert_close(expected_overlap(band, torch.tensor([1]), torch.tensor([2]))[0], expected)


def test_self_matching():
    c, _, output = run(part := parts.SelfMatching(WIDTH, WIDTH, hidden=4))
    v = part.projection(c)
    both = [cat([v_t, attend([part.query(v_t) @ part.key(v_j) / 2 for v_j in v], v)]) for v_t in v]
    assert_close(output[0], read(part.recurrent, stack([sigmoid(part.gate(z)) * z for z in both])))


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("gated", [False, True])
def test_match_recurrence(cell, gated):
    h_p, h_q, output = run(part := parts.MatchRecurrence(WIDTH, WIDTH, cell=cell, hidden=4, gated=gated))

    def sweep(cell, positions):
        state, states = (torch.zeros(4), torch.zeros(4)), {}
        for i in positions:
            g = [tanh(part.w_q(h_q_j) + part.w_p(h_p[i]) + part.w_r(state[0])) for h_q_j in h_q]
            z = cat([h_p[i], attend([part.w(g_j) for g_j in g], h_q)])
            state = advance(cell, sigmoid(part.gate(z)) * z if gated else z, state)
            states[i] = state[0]
        return stack([states[i] for i in range(T)])

    h_r = cat([sweep(part.cells[0], range(T)), sweep(part.cells[1], reversed(range(T)))], 1)
    assert_close(output[0], part.norm(h_r))


def test_linear_head():
    b, _, scores = run(part := parts.LinearHead(WIDTH, WIDTH, hidden=4))
    expected = part.layers[3](relu(part.layers[1](b)))
    assert_close(stack([scores.start[0], scores.end[0]], 1), expected)


def test_bidaf_head():
    b, _, scores = run(part := parts.BiDAFHead(WIDTH, WIDTH, hidden=4))
    m = read(part.modelling, b)
    m2 = read(part.end_modelling, m)
    w, bias = part.from_b.weight, part.from_b.bias
    assert len(part.modelling.layers) == 2
    assert_close(scores.start[0], cat([b, m], 1) @ cat([w[0], part.from_m.weight[0]]) + bias[0])
    assert_close(scores.end[0], cat([b, m2], 1) @ cat([w[1], part.from_m2.weight[0]]) + bias[1])


def test_bilinear_head():
    p, q, scores = run(part := parts.BilinearHead(WIDTH, WIDTH))
    wq = part.w(pooled(part.pool, q)) / WIDTH**0.5
    assert_close((scores.start[0], scores.end[0]), (p @ wq[:WIDTH], p @ wq[WIDTH:]))


@pytest.mark.parametrize("cell", ["gru", "lstm"])
@pytest.mark.parametrize("from_question", [False, True])
def test_answer_pointer(cell, from_question):
    h_r, q, scores = run(
        part := parts.AnswerPointer(WIDTH, WIDTH, cell=cell, hidden=4, from_question=from_question)
    )
    h = pooled(part.pool, q) if from_question else torch.zeros(4)
    state = h, torch.zeros_like(h)
    for pointed in (scores.start, scores.end):
        beta = [part.score(tanh(part.from_passage(h_i) + part.from_state(state[0]))) for h_i in h_r]
        assert_close(pointed[0], cat(beta))
        state = advance(part.cell, attend(beta, h_r), state)


def test_chunk_head_and_its_one_softmax():
    v, q, scores = run(part := parts.ChunkHead(WIDTH, WIDTH, hidden=4, max_tokens=3))
    g, wq = read(part.recurrent, v), part.w(pooled(part.pool, q)) / 8**0.5
    spans = {(i, j): cat([g[i, :4], g[j, 4:]]) @ wq for i in range(T) for j in range(i, min(i + 3, T))}
    assert scores.span.isfinite().sum() == len(spans)
    assert_close(stack([scores.span[0, i, j - i] for i, j in spans]), stack(list(spans.values())))
    total = stack([*spans.values(), scores.no_answer[0]]).logsumexp(0)
    for label, expected in [((1, 3), spans[1, 3] - total), ((-1, -1), -total), ((0, 4), torch.tensor(0.0))]:
        assert_close(scores.log_probability(*torch.tensor(label)[:, None])[0], expected)


def test_boundary_loss_is_two_cross_entropies_in_which_no_answer_takes_part():
    _, _, scores = run(parts.LinearHead(WIDTH, WIDTH))
    start, end = (cat([side[0], torch.zeros(1)]).log_softmax(0) for side in (scores.start, scores.end))
    for first, last in [(0, 0), (1, 4), (-1, -1)]:
        assert_close(
            scores.log_probability(torch.tensor([first]), torch.tensor([last]))[0], start[first] + end[last]
        )
