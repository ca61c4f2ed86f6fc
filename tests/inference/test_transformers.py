"""Transformer readers, on tiny models with random weights and the three usual kinds of tokenizer."""

import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models, pre_tokenizers, processors, trainers

from qa_lightning import Predictor
from qa_lightning.corpus import read_dataset
from qa_lightning.decoding import merge_windows
from qa_lightning.inference.opening import open_model
from qa_lightning.nn import BoundaryScores
from qa_lightning.records import UserError
from tests.support import SAMPLE, example, qa, read_json, refusal

pytestmark = pytest.mark.usefixtures("workdir")

EXAMPLES = read_dataset(SAMPLE / "dev.json").examples
ODD = [
    example("İzmir 🙂  cafe\u0301\r\nopened in\u00a01921.", answer="1921", id="odd"),
    example("李明住在成都。", "李明住在哪里", "成都", id="chinese"),
    example("Oslo is where [SEP] Mira met Jon", answer="Jon", id="last"),
]
ON_SAMPLE = ["--data.train", SAMPLE / "dev.json", "--data.dev", SAMPLE / "dev.json"]
KINDS = {
    "word pieces": (
        models.WordPiece(unk_token="[UNK]"),
        trainers.WordPieceTrainer,
        pre_tokenizers.BertPreTokenizer(),
    ),
    "bytes": (models.BPE(), trainers.BpeTrainer, pre_tokenizers.ByteLevel(add_prefix_space=False)),
    "marked spaces": (models.BPE(unk_token="[UNK]"), trainers.BpeTrainer, pre_tokenizers.Metaspace()),
}


def make_model(folder, kind, head=transformers.AutoModelForQuestionAnswering):
    pieces, trainer, splitter = KINDS[kind]
    tokenizer, marks = tokenizers.Tokenizer(pieces), ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
    tokenizer.pre_tokenizer = splitter
    texts = [text for each in [*EXAMPLES, *ODD] for text in (each.context, each.question)]
    tokenizer.train_from_iterator(texts, trainer(vocab_size=700, special_tokens=marks, show_progress=False))
    bert = kind == "word pieces"
    pair = "[CLS] $A [SEP] $B:1 [SEP]:1" if bert else "[CLS] $A [SEP] [SEP] $B [SEP]"
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", pair, [("[CLS]", 0), ("[SEP]", 2)]
    )
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(
        folder
    )
    config = transformers.AutoConfig.for_model(
        "bert" if bert else "roberta",
        vocab_size=700,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=130,
        type_vocab_size=1 + bert,
        initializer_range=0.2,
        pad_token_id=1,
    )
    torch.manual_seed(0)
    head.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=KINDS)
def folder(request, tmp_path_factory):
    return make_model(tmp_path_factory.mktemp("model"), request.param)


@pytest.fixture(scope="module")
def predictor(folder):
    return Predictor.load(folder, device="cpu")


@pytest.fixture
def bert(workdir):
    return make_model(workdir / "bert", "word pieces")


def assert_scores_are_the_librarys(folder, class_token):
    pairs = [example("Bo sails on Fridays."), example("Mira keeps twelve hives of bees.", "How many hives?")]
    opened = open_model(folder)
    ours = opened.reader(opened.featurize(pairs).batch(np.arange(2)))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder)
    for row, pair in enumerate(pairs):
        encoded = tokenizer(pair.question, pair.context, return_tensors="pt", return_token_type_ids=True)
        theirs = model(**encoded)
        in_passage = torch.tensor([side == 1 for side in encoded.sequence_ids()])
        for scores, logits in [
            (ours.start[row], theirs.start_logits[0]),
            (ours.end[row], theirs.end_logits[0]),
        ]:
            allowed = scores.isfinite().nonzero()[:, 0]
            assert len(allowed) >= len(pair.context.split())
            torch.testing.assert_close(scores[allowed], logits[in_passage][allowed])
        no_answer = (theirs.start_logits + theirs.end_logits)[0, class_token]
        torch.testing.assert_close(ours.no_answer[row], no_answer)


def test_scores_are_those_of_the_library_on_its_own_encoding(folder):
    assert_scores_are_the_librarys(folder, class_token=0)


def test_xlnet_gets_its_token_types_and_its_class_token_at_the_end(bert):
    tokenizer = transformers.AutoTokenizer.from_pretrained(bert)
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        "$A [SEP] [CLS]:2", "$A [SEP] $B:1 [SEP]:1 [CLS]:2", [("[CLS]", 0), ("[SEP]", 2)]
    )
    tokenizer.save_pretrained(bert)
    sizes = {"d_model": 32, "d_inner": 32, "n_layer": 1, "n_head": 2}
    config = transformers.XLNetConfig(vocab_size=700, initializer_range=0.2, **sizes)
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(bert)
    assert_scores_are_the_librarys(bert, class_token=-1)


def test_decoding_the_labels_gives_the_gold_answers(predictor):
    examples, model = [*EXAMPLES, *ODD], predictor.model
    features = model.featurize(examples)
    assert len(features.windows.example) > len(examples)
    batch = features.batch(np.arange(len(features.windows.example)))
    position = torch.arange(batch["can_start"].shape[1])
    start, end = (
        (position == label[:, None]) + batch[allowed].log()
        for label, allowed in zip(batch["answer"].T, ["can_start", "can_end"], strict=True)
    )
    found = model.decoder.candidates(BoundaryScores(start, end, torch.zeros(len(start))))
    decoded = [ranked[0].text for ranked in merge_windows(examples, features, dict(enumerate(found)))]
    golds = [each.answers[0].text for each in examples]
    widened = features.tokens["widened"]
    assert all(
        gold in text if wide else gold == text
        for gold, text, wide in zip(golds, decoded, widened, strict=True)
    )
    assert widened.mean() < 0.6  # A tokenizer that splits only at spaces joins words to their punctuation.


@given(
    st.lists(
        st.sampled_from(
            ["Mira", "beekeeping", " ", "  ", "\r\n", "成都", "🙂", "é", "Việt", "e\u0301", "1921", "."]
        ),
        max_size=90,
    )
)
def test_answers_are_exact_distinct_and_whole_words(predictor, pieces):
    context = "".join(pieces)
    answers = predictor("Who?", context, top_k=5)
    assert len({(answer["start"], answer["end"]) for answer in answers}) == len(answers)
    for answer in answers:
        start, end = answer["start"], answer["end"]
        assert context[start:end] == answer["answer"] == answer["answer"].strip()
        assert 0 <= answer["score"] <= 1
        for cut in (start, end):
            around = context[max(cut - 1, 0) : cut + 1]
            assert not (len(around) == 2 and start < end and re.fullmatch(r"[a-zA-Zéệ\u0301]+|\d+", around))


def test_a_long_question_is_cut_to_fit_and_a_window_that_cannot_fit_is_refused(folder, predictor):
    assert predictor("Who sails " * 200, EXAMPLES[0].context)["answer"]
    with pytest.raises(UserError, match="window of at most"):
        Predictor.load(folder, window=128)("Who?", "Bo")


def test_an_encoder_without_a_head_trains_but_does_not_answer(workdir):
    encoder = make_model(workdir / "encoder", "bytes", transformers.AutoModel)
    assert "not trained to answer" in refusal("ask", "Who?", "--context", "Bo", "--model", encoder)
    settings = ["--data.featurizer", json.dumps({"subwords": "encoder", "window": 90, "overlap": 30})]
    for row in ("transformer", "transformer_small"):
        qa("fit", "--config", row, "--config", "smoke", *ON_SAMPLE, *settings, "--run_dir", row)
    shutil.rmtree(encoder)  # A run needs nothing of it any more.
    qa("test")
    qa("predict", SAMPLE / "dev.json", "--model", row, "--output", "out.json")
    assert read_json("out.json") == read_json(f"{row}/test/dev/predictions.json")


def test_an_encoder_with_tied_weights_and_another_task_trains_and_is_saved(bert):
    sizes = dict.fromkeys(["encoder_ffn_dim", "decoder_ffn_dim", "d_model"], 16)
    config = transformers.BartConfig(
        vocab_size=700, encoder_layers=1, decoder_layers=1, num_labels=3, **sizes
    )
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(bert)
    qa(
        "fit",
        "-c",
        "transformer",
        "-c",
        "smoke",
        *ON_SAMPLE,
        "--data.featurizer.subwords",
        bert,
        "--run_dir",
        "run",
    )
    assert Predictor.load("run")("Who?", "Bo")["answer"] == "Bo"


def test_fine_tuning_starts_from_the_models_score_and_raises_it(bert, capsys):
    qa("test", "--model", bert, "--data.dev", SAMPLE / "dev.json")
    first = read_json(next(bert.parent.glob("runs/*/test/dev/metrics.json")))["f1"]
    recipe = [
        "--model.optimizer.lr",
        0.01,
        "--trainer.max_epochs",
        12,
        "--trainer.check_val_every_n_epoch",
        12,
    ]
    qa("fit", "--init", bert, *ON_SAMPLE, *recipe, "--model.reader.dropout", 0, "--run_dir", "run")
    assert f"{first:.2f} before" in capsys.readouterr().out
    qa("test")
    assert read_json("run/test/dev/metrics.json")["f1"] > first + 15


def test_only_a_model_trained_on_squad_2_answers_nothing(bert):
    def margin():
        return Predictor.load(bert).model.decoder.no_answer_margin

    assert margin() is None
    for data, expected in [("squad", None), ("rajpurkar/squad_v2", 0)]:
        (bert / "README.md").write_text(f"---\ndatasets:\n- {data}\n---\nBetter than squad_v2 models.")
        assert margin() == expected
    assert Predictor.load(bert, no_answer_margin=99)("Who?", "Bo sails.")["answer"] == ""
    assert Predictor.load(bert, no_answer_margin=None)("Who?", "Bo sails.")["answer"]


def test_a_models_own_code_is_never_run(bert):
    (bert / "own.py").write_text("open('ran', 'w')")
    config = read_json(bert / "config.json") | {
        "auto_map": {"AutoConfig": "own.Config", "AutoModelForQuestionAnswering": "own.Model"},
        "_attn_implementation_internal": "own",
    }
    (bert / "config.json").write_text(json.dumps(config))
    assert Predictor.load(bert)("Who?", "Bo")["answer"] == "Bo"
    (bert / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    assert "custom code" in refusal("ask", "Who?", "--context", "Bo", "--model", bert)
    assert not (bert.parent / "ran").exists()


def test_an_exported_transformer_answers_alike(folder, predictor, workdir):
    qa("export", "--model", folder, "--output", "onnx")
    question, context = EXAMPLES[0].question, EXAMPLES[0].context
    ours, theirs = (each(question, context) for each in (Predictor.load("onnx"), predictor))
    assert ours == theirs | {"score": pytest.approx(theirs["score"], rel=0.2)}  # One of them may use bf16.


def test_readers_and_featurizers_that_do_not_fit_are_refused(bert):
    assert "subwords must be null" in refusal(
        "fit", "-c", "bidaf", *ON_SAMPLE, "--data.featurizer.subwords", bert
    )
    words = ["--data.featurizer.subwords", "null", "--data.featurizer.vectors", "null"]
    assert "needs an encoder" in refusal("fit", "-c", "transformer", *ON_SAMPLE, *words)


def test_without_the_extras_word_readers_work_and_the_rest_names_the_command(bert):
    script = """
import sys
import torchmetrics  # It imports whatever is installed.
sys.modules.update(dict.fromkeys(["transformers", "tokenizers", "huggingface_hub", "onnx", "onnxruntime"]))
from tests.support import fit_args, qa, refusal
qa(*fit_args("baseline", "--run_dir", "run"))
qa("ask", "Who?", "--context", "Bo", "--model", "run")
print(refusal("ask", "Who?", "--context", "Bo", "--model", "bert"))
print(refusal("export", "--model", "run", "--output", "onnx"))
"""
    root = f"import sys; sys.path.append({str(SAMPLE.parents[1])!r})"
    output = subprocess.check_output([sys.executable, "-c", root + script], text=True)
    assert output.startswith("Bo (1.00)")
    assert 'pip install ".[transformers]"' in output
    assert 'pip install ".[onnx]"' in output
