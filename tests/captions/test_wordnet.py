from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.captions.tagger import nouns
from segreplay.captions.wordnet import histogram, wordnet_scores
from segreplay.captions.wordnet_files import wordnet, wordnet_folder
from segreplay.errors import ModelError

needs_wordnet = pytest.mark.skipif(not Path("/usr/share/wordnet").is_dir(), reason="WordNet is not installed")


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("An image of a dog lying on a sofa.", ["dog", "sofa"]),
        ("a black and white cat's toys", ["cat", "toys"]),
        ("a bear eating an orange on a table", ["bear", "orange", "table"]),
        ("a large parked truck and a brightly coloured bird", ["truck", "bird"]),
        ("a monitor and a keyboard", ["monitor", "keyboard"]),
        ("<b>=1+2", ["b"]),
        ("", []),
    ],
)
def test_nouns(caption, expected):
    assert nouns(caption) == expected


@pytest.mark.parametrize(("variant", "expected"), [("thesis", 0.816497), ("code", 0.526004)])
def test_chains_of_eight_and_twelve_hypernyms(variant, expected):
    # thesis: 8 / sqrt(8 * 12). code: the squares of 0..7 sum to 140, of 0..11 to 506; sqrt(140 / 506).
    assert histogram(range(8), variant) @ histogram(range(12), variant) == pytest.approx(expected, abs=1e-6)


@needs_wordnet
def test_hypernyms_leave_out_the_word_and_lie_at_their_longest_depth():
    # entity, physical entity, object, whole, living thing, organism, animal, chordate, vertebrate
    assert wordnet().hypernym_depths("bird") == list(range(9))
    # A dog is a canine (depth 12) and also a domestic animal (7, like chordate).
    assert wordnet().hypernym_depths("dog") == sorted([*range(13), 7])
    assert wordnet().hypernym_depths("qwzx") == []


@needs_wordnet
def test_the_thesis_form_compares_the_first_two_nouns_in_the_singular():
    bird_cat = (9 / 13) ** 0.5  # single chains of 9 and 13
    pairs = {
        ("An image of a bird", "An image of a cat"): bird_cat,
        ("a bird", "two cats and a bird"): 1,
        ("a bird", "a cat and a cat and a bird"): bird_cat,
        ("two geese", "a goose"): 1,
        ("a bird", "a qwzx"): 0,
        ("a bird", ""): 0,
    }
    assert wordnet_scores(*zip(*pairs, strict=True)) == pytest.approx(list(pairs.values()))


@needs_wordnet
def test_the_code_form_compares_class_names_with_the_first_singular_noun():
    candidates = ["a cat and a bird", "birds and a cat", "a table", "a cat"]
    classes = [["bird"], ["bird"], ["dining table"], ["bird", "cat"]]
    bird_cat = (204 / 650) ** 0.5  # the squares of 0..8 and of 0..12
    scores = wordnet_scores(["a cat"] * 4, candidates, "code", classes)
    assert scores == pytest.approx([bird_cat, bird_cat, 1, 1])


@needs_wordnet
@given(*[st.lists(st.sampled_from(["a", "dog", "buses", "red", "and"]) | st.text()).map(" ".join)] * 2)
def test_any_two_texts_get_a_symmetric_score_between_0_and_1(one, other):
    there, back = wordnet_scores([one, other], [other, one])
    assert there == pytest.approx(back)
    assert 0 <= there <= 1 + 1e-9


def test_without_wordnet_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(ModelError, match="apt-get install wordnet-base"):
        wordnet_folder()
