import csv
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

import segreplay
from segreplay.datasets.classes import BACKGROUND, ClassInfo, voc_classes
from segreplay.datasets.prepare import tagged_step, validation_set
from segreplay.datasets.scan import Record
from segreplay.datasets.scenario import Scenario
from segreplay.datasets.steps import pack_labels, read_step, write_step
from segreplay.errors import DatasetError, ParamsError
from segreplay.images import Photo
from segreplay.params.scenario import ScenarioParams
from tests.datasets.builders import (
    ids,
    names,
    photo,
    prepared,
    save,
    scenario_params,
    stripes,
    write,
    write_voc,
)

VOC = (BACKGROUND, *voc_classes())
ANIMALS = ["fox", "owl", "deer"]


def record(name, drawn):
    mask = pack_labels(stripes(*drawn))
    return Record(name, Photo(Path(name), name), 8, 6, mask, frozenset(drawn), frozenset())


def first_rows(step):
    """The first three pixels of each mask."""
    return {example.id: step.labels(example)[0, :3].tolist() for example in step.examples}


@pytest.fixture
def animals(root):
    train = {"f": stripes(1), "fo": stripes(1, 2), "od": stripes(2, 3, 255), "d": stripes(3)}
    return write_voc(root, train, {"v": stripes(1, 2, 3)}, ANIMALS)


@pytest.fixture(scope="module")
def train_aug(shared):
    with (shared / "voc-class-lists.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train_aug"]
    return [record(row["image"], [*map(int, row["classes"].split())]) for row in rows]


@pytest.mark.parametrize(
    ("preset", "protocol", "counts"),
    [
        ("joint", "overlapped", [10_582]),
        ("15-5", "overlapped", [9568, 2145]),
        ("15-5", "disjoint", [8437, 2145]),
        ("15-5", "sequential", [8437, 2145]),
        ("15-5", "sequential_masked", [8437, 2145]),
        ("10-10", "overlapped", [6139, 6876]),
        ("10-10", "disjoint", [3706, 6876]),
        ("10-1", "overlapped", [6139, 528, 1177, 444, 482, 3898, 487, 299, 491, 500, 548]),
        ("15-1", "overlapped", [9568, 487, 299, 491, 500, 548]),
    ],
)
def test_the_published_image_counts(train_aug, preset, protocol, counts):
    presets = yaml.safe_load(Path(segreplay.__file__).with_name("defaults.yaml").read_text())["presets"]
    plan = Scenario.of(ScenarioParams(**presets[preset] | {"protocol": protocol}), VOC)
    steps = [plan.step(k, train_aug, "tags" if k else "masks") for k in range(len(plan.ends))]
    assert [len(step.examples) for step in steps] == counts


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        ("overlapped", {"fo": [0, 2, 0], "od": [2, 0, -1]}),
        ("disjoint", {"fo": [0, 2, 0]}),
        ("sequential", {"fo": [1, 2, 0]}),
        ("sequential_masked", {"fo": [-1, 2, -1]}),
    ],
)
def test_each_protocol_labels_the_middle_step(animals, store, protocol, expected):
    result = prepared(animals, store, 1, 1, 1, protocol=protocol)
    assert first_rows(result.steps[1]) == expected
    labels = result.validation.labels(result.validation.examples[0])
    assert labels[0, :4].tolist() == [1, 2, 3, -1 if protocol == "sequential_masked" else 0]


@pytest.mark.parametrize(
    ("order", "learned", "labels"),
    [("reversed", ["deer", "owl", "fox"], [3, 2, 1]), (["Owl"], ["owl", "fox", "deer"], [2, 1, 3])],
)
def test_labels_are_channels_in_learning_order(animals, store, order, learned, labels):
    result = prepared(animals, store, 1, 2, order=order)
    assert [names(step) for step in result.steps] == [learned[:1], learned]
    assert [step.n_old for step in result.steps] == [1, 2]
    assert first_rows(result.validation) == {"v": labels}


def test_classes_that_are_never_learned_are_ignored_in_validation(animals, store):
    assert first_rows(prepared(animals, store, 1, 1).validation) == {"v": [1, 2, -1]}


@given(
    images=st.lists(st.sets(st.integers(1, 6), min_size=1), max_size=12),
    order=st.permutations(range(1, 7)),
    cuts=st.sets(st.integers(1, 5)),
)
def test_any_order_and_sizes_match_the_definition(images, order, cuts):
    bounds = list(zip([0, *sorted(cuts)], [*sorted(cuts), 6], strict=True))
    records = [record(str(number), sorted(drawn)) for number, drawn in enumerate(images)]
    for protocol in ("overlapped", "disjoint"):
        sizes = [end - start for start, end in bounds]
        params = scenario_params(*sizes, protocol=protocol, order=[VOC[c].name for c in order])
        for k, (start, end) in enumerate(bounds):
            step = Scenario.of(params, VOC[:7]).step(k, records, "masks")
            expected = {}
            for number, drawn in enumerate(images):
                channels = [order.index(c) + 1 for c in sorted(drawn)]
                labels = [channel if start < channel <= end else 0 for channel in channels]
                if any(labels) and (protocol == "overlapped" or max(channels) <= end):
                    expected[str(number)] = stripes(*labels).tolist()
            assert {example.id: step.labels(example).tolist() for example in step.examples} == expected


def test_photos_without_masks_serve_only_tags_steps(animals, store):
    save(animals / "JPEGImages/t.jpg", photo("t"))
    write(animals / "tags.csv", "image,class\nt,fox\nt,owl\nt,deer\n")
    result = prepared(animals, store, 1, 1, 1, supervision="tags")
    assert ids(result.steps[0].examples) == ["f", "fo"]
    assert [(e.id, e.classes, e.mask) for e in result.steps[1].examples] == [
        (name, (2,), None) for name in ("fo", "od", "t")
    ]
    assert result.counts == {
        "with_masks": 4,
        "with_tags_only": 1,
        "validation": 1,
        "also_in_validation": 0,
        "steps": {"step0": 2, "step1": 3, "step2": 3},
    }
    assert ids(prepared(animals, store, 1, 1, 1).steps[1].examples) == ["fo", "od"]
    assert prepared(animals, store, 1, 2, supervision="names").steps[1].examples == ()


@pytest.mark.parametrize(("supervision", "owl"), [("masks", stripes(1, 2)), ("tags", stripes(1, 0, 0, 2, 2))])
def test_a_steps_file_holds_no_trace_of_the_future(tmp_path, store, supervision, owl):
    """Two datasets differ in the last class's name and pixels and, with tags, in the owl's outline."""
    files = []
    for last, mask in (("deer", stripes(1, 2, 3)), ("hare", owl + stripes(0, 0, 0, 0, 0, 0, 3))):
        root = write_voc(tmp_path / last, {"a": mask}, {"v": mask}, ["fox", "owl", last])
        for step in prepared(root, store, 1, 1, 1, supervision=supervision).steps:
            write_step(tmp_path / "step.parquet", step, root)
            assert read_step(tmp_path / "step.parquet", root) == step
            files.append((tmp_path / "step.parquet").read_bytes())
    assert files[:2] == files[3:5]
    assert files[2] != files[5]


def test_a_step_without_images_is_refused(animals, store):
    with pytest.raises(DatasetError, match=r"step 0 has no images: .* shows owl without a later class"):
        prepared(animals, store, 1, 2, protocol="disjoint", order=["owl"])


def test_a_class_without_images_is_reported(voc, store, capsys):
    assert ids(prepared(voc, store, 2, 2).steps[1].examples) == ["b"]
    assert "Step 1 has no training image of boat" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("sizes", "order", "message"),
    [
        ((3, 1), "dataset", "learns 4 classes, but the dataset has 3"),
        ((1,), ["dear"], r"no class dear \(did you mean deer\?\). Its classes are fox, owl, deer"),
        ((1,), ["owl", "Owl"], "Owl is named twice"),
    ],
)
def test_a_scenario_that_does_not_fit_is_refused(animals, store, sizes, order, message):
    with pytest.raises(ParamsError, match=message):
        prepared(animals, store, *sizes, order=order)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": {"step2": {"after": "step1", "classes": 1}}}, "without gaps"),
        ({"steps": {"step1": {"after": "step1", "classes": 1}}}, "after: step0"),
        ({"base": "all"}, "leaves no class"),
        ({"base": 0}, "from 1 up"),
        ({"order": "random"}, "dataset, reversed or a list"),
        ({"name": "../up"}, "pattern"),
    ],
)
def test_bad_parameters_are_refused(change, message):
    with pytest.raises(ValidationError, match=message):
        ScenarioParams(**scenario_params(1, 1).model_dump() | change)


def test_a_folder_of_photos_is_a_tags_step(root):
    for name, content in (("a.jpg", "a"), ("deep/b.jpg", "b"), ("deep/copy.jpg", "b")):
        save(root / name, photo(content))
    step = tagged_step(root, VOC[:3], ClassInfo("owl"), 4)
    assert (step.number, step.n_old, step.supervision, step.classes[3].name) == (4, 3, "tags", "owl")
    assert [example.classes for example in step.examples] == [(3,), (3,)]
    with pytest.raises(DatasetError, match="holds no photos"):
        tagged_step(root / "empty", VOC[:3], ClassInfo("owl"), 4)


def test_validation_is_matched_to_a_model_by_name(animals, store):
    model = (BACKGROUND, ClassInfo("Deer"), ClassInfo("hare"), ClassInfo("fox"))
    assert first_rows(validation_set(animals, model, store)) == {"v": [3, -1, 1]}
    assert ids(validation_set(animals, model, store, "all").examples) == ["d", "f", "fo", "od", "v"]
    with pytest.raises(DatasetError, match="has none of the model's classes"):
        validation_set(animals, VOC[:3], store)
