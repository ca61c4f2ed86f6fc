import hashlib
import zipfile

import numpy as np
import pytest

from qa_lightning.corpus import OFFICIAL_FILES
from qa_lightning.corpus.downloads import OfficialFile
from qa_lightning.features.vectors import read_vectors
from qa_lightning.features.word_table import WordTable, build_word_table
from qa_lightning.records import UserError

GLOVE = ". 1 2\n.\u00a0.\u00a0. 3 4\nat home 5 6\nat 7 8\n"
ENTRIES = {".": [1, 2], ".\u00a0.\u00a0.": [3, 4], "at home": [5, 6], "at": [7, 8]}


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "vectors.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(tmp_path / "vectors.txt")

    return write


def read(source, needed=(), frequent=99):
    return {word: vector.tolist() for word, vector in read_vectors(source, needed, frequent).items()}


def vocabulary(words, vectors=None, character_vectors=None, ascii=False, frequent_words=0):
    return WordTable(
        build_word_table(
            words,
            vectors=vectors,
            frequent_words=frequent_words,
            character_vectors=character_vectors,
            ascii=ascii,
        )
    )


@pytest.mark.parametrize(
    "text",
    [GLOVE, "\ufeff" + GLOVE.replace("\n", " \r\n\r\n"), "4 2\n" + GLOVE, GLOVE.strip().replace("\n", "\r")],
)
def test_tokens_may_hold_spaces_however_the_file_is_saved(file, text):
    assert read(file(text)) == ENTRIES
    assert list(read(file(text), {"at"}, frequent=2)) == [".", ".\u00a0.\u00a0.", "at"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GLOVE + "cut 9", "line 5"),
        (GLOVE + "cut off 9", "line 5"),
        (GLOVE + "odd 9 nan", "line 5"),
        ("just words\n", "line 1"),
        ("", "no vectors"),
        (b"\xff\xfe", "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(file, text, cause):
    with pytest.raises(UserError, match=rf"vectors\.txt.*{cause}"):
        read(file(text))


def test_glove_by_name_is_read_from_its_archive(tmp_path, monkeypatch):
    with zipfile.ZipFile(archive := tmp_path / "glove.6B.zip", "w") as writer:
        writer.writestr("glove.6B.50d.txt", GLOVE)
    monkeypatch.setenv("QA_DATA_DIR", str(tmp_path))
    monkeypatch.setitem(
        OFFICIAL_FILES, archive.name, OfficialFile("", hashlib.sha256(archive.read_bytes()).hexdigest())
    )
    assert read("glove.6B.50d") == ENTRIES


def test_the_table_holds_training_words_and_frequent_ones(file):
    table = vocabulary(
        ["Oslo", "BEE"], file("the 1 0\nrare 0 1\noslo 2 2\nOslo 2 2\nbee 3 1\n"), frequent_words=1
    )
    assert table.rows(["the", "The", "oslo", "Oslo", "BEE"]).tolist() == [0, 0, 1, 1, 2]
    rare, capitalised, other = table.rows(["rare", "Rare", "other"])
    assert 2 < rare == capitalised != other
    assert table.arrays["vectors"][:3].std() == pytest.approx(1, abs=0.01)


def test_a_quantised_table_is_a_quarter_of_the_size_and_gives_nearly_the_same_vectors():
    table, rows = vocabulary(["a"]), np.arange(500)
    small = table.quantized()
    assert small.arrays["vectors"].nbytes * 4 == table.arrays["vectors"].nbytes
    assert (small.vectors(rows) - table.vectors(rows)).std() < 0.11


def test_spacy_vectors_keep_their_neighbours():
    table = vocabulary(["honeybee"], "en_core_web_lg", frequent_words=30_000)
    honeybee, wasp, piano = table.arrays["vectors"][table.rows(["honeybee", "wasp", "piano"])].astype(float)
    assert len(honeybee) == 300
    assert honeybee @ wasp > 50 > honeybee @ piano


def test_characters_become_ascii_only_when_asked():
    kept, plain = vocabulary(["café", "e成都"]), vocabulary(["café"], ascii=True)
    assert len({*kept.spell(["é", "e", "成", "都", "ж"])[:, 0]}) == 5
    assert kept.spell(["ж"])[0, :2].tolist() == [1, 0]
    assert np.array_equal(plain.spell(["café"]), plain.spell(["cafe"]))


def test_character_vectors_come_from_the_words_or_from_a_file(file):
    derived = vocabulary(["ab", "bc"], file("ab 4 0\nbc 0 2\n"), "words")
    a, b, c = derived.arrays["character_vectors"][derived.spell(["abc"])[0, :3]]
    assert np.allclose(b, (a + c) / 2)
    assert not np.allclose(a, c)
    given = vocabulary(["abc"], None, file("a 1 5 0\nb 1 5 0\nc 2 0 1\n"))
    a, b, c = given.arrays["character_vectors"][given.spell(["abc"])[0, :3]]
    assert a.tolist() == b.tolist() != c.tolist()
