"""Split lists, tags and class lists, as people save them."""

import csv
import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.datasets import sheets
from segreplay.datasets.class_list import read_labels
from segreplay.errors import DatasetError
from tests.datasets.builders import (
    LISTS,
    grey,
    ids,
    names,
    painted,
    photo,
    pixels,
    read,
    save,
    stripes,
    write,
)


@pytest.fixture
def tagged(voc):
    for name in ("t1", "t2"):
        save(voc / f"JPEGImages/{name}.jpg", photo(name))
    return voc


def tags(data):
    return {record.id: set(record.tags) for record in data.training if record.tags}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa\r\nb\r\n",
        "a\rb",
        "\n a \n\n\t\nb\n\n",
        "a;\nb;\n;\n",
        "a\t\nb\t\n",
        '"a"\n"b"\n',
        "A\nB\n",
        "a.jpg\nb.PNG\n",
        "b\na\nb\n",
        "a;b\n",
        "# made by hand\na\nb\n",
        "a.jpg\ta.png\nb.jpg;b.png\n",
        "/JPEGImages/a.jpg /SegmentationClassAug/a.png\nC:\\data\\JPEGImages\\b.jpg\n",
    ],
)
def test_a_split_list_gives_the_clean_result(voc, store, text):
    write(voc / LISTS / "train.txt", text)
    assert ids(read(voc, store).training) == ["a", "b"]


@pytest.mark.parametrize(
    "text",
    [
        "image,class\nt1,cat\nt1,diningtable\nt2,dog\n",
        "\ufeffimage,class\r\n\r\nt1,cat\r\n,\r\nt1,diningtable\r\nt2,dog",
        "image;class\nt1;cat\nt1;diningtable\nt2;dog\n",
        "image\tclass\nt1\tcat\nt1\tdiningtable\nt2\tdog\n",
        "Image, Class\nT1, CAT\nt1, Dining Table\nt2 ,Dog\n",
        "image,class\nt1.jpg,cat\nt1.JPG,dining_table\nJPEGImages/t2.jpg,dog\n",
        'My tags\n\nnote,label,filename\n"two\nlines",cat|diningtable,t1\n,dog,t2\n',
        'sep=,\nimage,class\nt1,"cat, diningtable"\nimage,class\nt2,dog\na,\n',
    ],
)
def test_tags_give_the_clean_result(tagged, store, text):
    write(tagged / "tags.csv", text)
    assert tags(read(tagged, store)) == {"t1": {8, 11}, "t2": {12}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,class\nt1,cat\n\nt2,hrose\n", "row 4: 'hrose' is no class. The nearest is horse"),
        ("image,class\nt1,couch\n", "row 2: 'couch' is no class. The nearest is sofa"),
        ("image,class\nt9,cat\n", "row 2: no photo 't9'"),
        ("image,class\nt1,cat,dog\n", "row 2: the cells do not match the header"),
        ('image,class\nt1,"cat\nt2,dog\n', "close every quote"),
        ('image,class,note\nt1,cat,"big\nt2,dog,\n', "row 2: a broken cell"),
        ('image,class,note\nt1,cat,"big\nt2,dog,"small\n', "row 2: a broken cell"),
        ("t1,cat\n", "Start it with the line: image,class"),
        ("image,class,label\nt1,cat,dog\n", "more than one column could be the class"),
    ],
)
def test_bad_tags_are_refused(tagged, store, text, message):
    write(tagged / "tags.csv", text)
    with pytest.raises(DatasetError) as error:
        read(tagged, store)
    assert "tags.csv" in str(error.value) and message in str(error.value)


def test_only_prose_may_hold_a_line_break(tmp_path):
    write(tmp_path / "s.csv", 'x;y\n1;"two\nlines"\n2;one\n')
    arguments = (tmp_path / "s.csv", {"x": ("x",), "y": ("y",)}, ("x", "y"))
    rows = [(row, cells["y"]) for row, cells in sheets.read_sheet(*arguments, ("y",))]
    assert rows == [(2, "two\nlines"), (4, "one")]
    with pytest.raises(DatasetError, match="row 2: the cells do not match"):
        list(sheets.read_sheet(*arguments))


def test_another_encoding_is_named(tagged, store):
    (tagged / "tags.csv").write_text("image,class\nt1,cat\n", encoding="utf-16")
    with pytest.raises(DatasetError, match=r"tags\.csv: not UTF-8 text"):
        read(tagged, store)


def test_tags_from_a_folder_per_class(voc, store):
    for folder, name in (("Cat", "both"), ("dog", "both"), ("dining table", "one")):
        save(voc / f"tags/{folder}/{name}.jpg", photo(name))
    assert sorted(map(sorted, tags(read(voc, store)).values())) == [[8, 12], [11]]


def test_accents_match_however_they_are_stored(voc, store):
    write(voc / "classes.txt", "fox\nowl\ne\u0301lan\nr\u00e2le\n")
    write(voc / "tags.csv", "image,class\na,\u00e9lan\n")
    save(voc / "tags/ra\u0302le/x.jpg", photo("x"))
    data = read(voc, store)
    assert (names(data)[2], tags(data)) == ("\u00e9lan", {"a": {3}, "tags/ra\u0302le/x": {4}})


def test_a_tag_folder_that_is_no_class_is_refused(voc, store):
    save(voc / "tags/dogs/x.jpg", photo("x"))
    with pytest.raises(DatasetError, match=r"'dogs' is no class. The nearest is dog"):
        read(voc, store)


def test_too_many_rows_or_bytes_are_refused(voc, store):
    write(voc / LISTS / "train.txt", "a\n" * (sheets.MAX_ROWS + 1))
    with pytest.raises(DatasetError, match=r"train\.txt: has more than the limit of 2,000,000 rows"):
        read(voc, store)
    os.truncate(voc / LISTS / "train.txt", sheets.MAX_BYTES + 1)
    with pytest.raises(DatasetError, match=r"train\.txt: 200,000,001 bytes is over the limit"):
        read(voc, store)


def test_a_list_of_the_wrong_dataset_is_refused_early(voc, store):
    write(voc / LISTS / "train.txt", "".join(f"x{n}\n" for n in range(5000)))
    with pytest.raises(DatasetError, match="has 1,000 or more faults"):
        read(voc, store)


@given(
    rows=st.lists(st.tuples(*[st.text('ab é,;"|=', min_size=1).map(str.strip).filter(bool)] * 2)),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    start=st.sampled_from(["", "\ufeff", "\n\n"]),
)
def test_a_sheet_reads_as_it_was_written(tmp_path_factory, rows, separator, ending, quoting, start):
    text, path = io.StringIO(), tmp_path_factory.getbasetemp() / "sheet.csv"
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(
        [("X", "y"), *rows]
    )
    write(path, start + text.getvalue())
    found = sheets.read_sheet(path, {"x": ("x",), "y": ("y",)}, ("x", "y"))
    assert [(cells["x"], cells["y"]) for _, cells in found] == rows


@pytest.mark.parametrize("name", ["classes.txt", "classes.csv", "labelmap.txt"])
@given(
    pieces=st.lists(
        st.sampled_from(["name,id,colour\n", "cat", "1", "-1", "300", ":1,2,3::", *',;:"\n\t#_ \0'])
    )
)
def test_any_class_list_gives_named_classes_or_an_error(tmp_path_factory, name, pieces):
    path = tmp_path_factory.getbasetemp() / name
    write(path, "".join(pieces))
    try:
        assert all(label.info.name.strip() for label in read_labels(path))
    except DatasetError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.txt", "fox\nowl\nred deer\n"),
        ("classes.txt", "\ufeffBackground\r\nfox \r\n\r\nowl\r\nred deer"),
        ("classes.txt", "__background__\nfox\nowl\nred deer\nvoid\n"),
        ("classes.txt", "0 background\n1 fox\n2 owl\n3 red deer\n"),
        ("classes.txt", "fox: 1\nowl: 2\nred deer: 3\n"),
        ("labelmap.txt", "background:0;0;0::\nfox:128\t0\t0::\nowl: 0, 128, 0\nred deer:128,128,0::"),
        ("Classes.TXT", "1,fox\n2,owl\n3,red deer\n"),
        ("classes.txt", "```\nfox\nowl\nred deer\n```"),
        ("classes.csv", "```csv\r\nname\r\nfox\r\nowl\r\nred deer\r\n```\r\n"),
        ("classes.csv", "name,synonyms\nfox,\nowl\nred deer,stag\n"),
        ("classes.csv", "ID;Name\n1;fox\n2.0;owl\n3;red deer\n-1;ignore\n255;void\n"),
    ],
)
def test_a_class_list_gives_the_clean_result(voc, store, name, text):
    write(voc / name, text)
    data = read(voc, store)
    assert names(data) == ["fox", "owl", "red deer"]
    assert pixels(data.validation[0]) == stripes(1, 2, 3).tolist()


def test_a_list_that_starts_with_void_numbers_it_0(voc, store):
    write(voc / "classes.txt", "void\nfox\nowl\ndeer\n")
    assert pixels(read(voc, store).validation[0])[0] == [1, 2, 3, -1, -1, -1, -1, -1]


def test_a_list_that_may_start_at_0_is_not_guessed(voc, store):
    write(voc / "classes.txt", "ground\nfox\nowl\ndeer\n")
    with pytest.raises(DatasetError, match=r"row 4: no mask has the value 4 of deer. If ground is 1, add"):
        read(voc, store)
    write(voc / "classes.txt", "0 ground\n1 fox\n2 owl\n3 deer\n")
    assert pixels(read(voc, store).validation[0]) == (stripes(1, 2, 3) + 1).tolist()


def test_ids_and_colours_may_be_any(voc, store):
    write(voc / "classes.csv", "name,id,colour\nfox,255,#ff8000\nowl,7,10 20 30\n")
    save(voc / "SegmentationClass/a.png", grey(stripes(255, 7)))
    for name in "bv":
        save(
            voc / f"SegmentationClass/{name}.png",
            painted(stripes(1, 2), [[0] * 3, [255, 128, 0], [10, 20, 30]]),
        )
    assert [pixels(record) for record in read(voc, store).training] == [stripes(1, 2).tolist()] * 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("classes.txt", "\n", "lists no class"),
        ("classes.txt", "red deer\nowl\nRed_Deer\n", "row 3: Red_Deer has the same name as red deer"),
        ("classes.txt", "".join(f"c{n}\n" for n in range(10_001)), "over the limit of 10,000 classes"),
        ("classes.csv", "name,id\nfox,1\nowl,1\n", "row 3: owl has the same id as fox"),
        ("classes.csv", "name,id\nfox,one\n", "row 2: the id is 'one'"),
        ("classes.csv", "name,colour\nfox,red\n", "row 2: the colour is 'red'"),
        ("labelmap.txt", "fox:1,2,3::\nowl:1,2,3::\n", "row 2: owl has the same colour as fox"),
        ("classes.txt", "My classes\nbackground\nfox\nowl\ndeer\n", "row 2: the background is not the first"),
        ("classes.txt", "fox\tvixen\nowl\n", "row 1: 'fox\\tvixen' is no class name"),
        ("classes.csv", "name,id\n,1\n", "row 2: '' is no class name"),
        ("labelmap.txt", "fox\n", "row 1: 'fox' is no label"),
    ],
    ids=range(11),
)
def test_a_bad_class_list_is_refused(voc, store, name, text, message):
    write(voc / name, text)
    with pytest.raises(DatasetError) as error:
        read(voc, store)
    assert name in str(error.value) and message in str(error.value)


def test_synonyms_are_data_and_can_be_switched_off(voc, store):
    write(voc / "classes.csv", "name,synonyms\nred_deer,stag | hind\nsofa,\ntvmonitor,telly\n")
    phrases = [info.phrases for info in read(voc, store).classes[1:]]
    assert phrases == [("red deer", "stag", "hind"), ("sofa", "couch", "settee"), ("tv monitor", "telly")]
    plain = [info.phrases for info in read(voc, store, synonyms=False).classes[1:]]
    assert plain == [("red deer",), ("sofa",), ("tv monitor",)]
