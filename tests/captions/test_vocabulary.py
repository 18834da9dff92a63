import json
import re
import subprocess
import sys

import numpy as np

from segreplay.captions.captioner import caption_photos
from segreplay.captions.table import read_captions, write_captions
from segreplay.captions.vocabulary import CLIP_SCALE, Vocabulary, compose, read_vocabulary
from tests.captions.conftest import caption_params

WARM_RUN = """
import json, sys
from pathlib import Path
from segreplay.captions.captioner import caption_photos
from segreplay.images import Photo
from segreplay.params.caption import CaptionParams
from segreplay.store import Store

photos = [Photo(Path("gone.jpg"), sha256) for sha256 in sys.argv[3:]]
captions = caption_photos(photos, CaptionParams.model_validate_json(sys.argv[1]), Store(Path(sys.argv[2])))
print(json.dumps([captions, "torch" in sys.modules]))
"""


def test_clip_names_the_subject_and_a_warm_store_needs_neither_photos_nor_torch(photos, warm_store, request):
    params = caption_params("vocabulary")
    captions = caption_photos(photos, params, warm_store)
    for photo, caption in zip(photos, captions, strict=True):
        assert re.match(rf"an? [\w -]*{photo.path.stem}\b", caption)
    arguments = [params.model_dump_json(), warm_store.root, *(photo.sha256 for photo in photos)]
    output = subprocess.check_output(
        [sys.executable, "-c", WARM_RUN, *arguments], cwd=request.config.rootpath / "src"
    )
    assert json.loads(output) == [captions, False]


def test_web_photos_get_vocabulary_captions_though_a_file_has_their_names(photos, warm_store, tmp_path):
    (tmp_path / "captions.csv").write_text("image,caption\nbus,a training photo of the same name\n")
    captions = caption_photos(
        photos, caption_params("file", file=tmp_path / "captions.csv"), warm_store, web=True
    )
    assert captions == caption_photos(photos, caption_params("vocabulary"), warm_store)


def test_a_second_object_and_a_scene_are_named_only_when_likely():
    scenes = ["in a park", *(f"in place {n}" for n in range(5))]
    vocabulary = Vocabulary(["a dog", "a puppy", "a ball"], np.array([0, 0, 1]), scenes)
    odds = [
        [50, 44, 6, 2, 1, 1, 1, 1, 1],  # ball 6%; park 2/7. The puppy is of the dog's family.
        [50, 46, 4, 1, 1, 1, 1, 1, 1],  # ball 4%; each scene 1/6
        [1, 9, 90, 1, 1, 1, 1, 1, 1],
    ]
    captions = compose(np.log(odds) / CLIP_SCALE, np.eye(9), vocabulary)
    assert captions == ["a dog and a ball in a park", "a dog", "a ball and a puppy"]


def test_no_word_is_listed_twice():
    prompts = read_vocabulary().prompts()
    assert len(set(prompts)) == len(prompts)


def test_the_table_keeps_any_text(tmp_path):
    captions = {"b": '=1+1, "café"', "a": "<b>猫</b>"}
    write_captions(tmp_path / "captions.parquet", captions)
    assert read_captions(tmp_path / "captions.parquet") == captions
