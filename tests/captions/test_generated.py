"""The real libraries on tiny models with random weights: the words mean nothing, but depend on the photo."""

import json
import socket
import sys
from importlib.util import find_spec
from os import environ, pathsep
from subprocess import PIPE, Popen

import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers

from segreplay.captions.captioner import caption_photos
from segreplay.captions.generated import generated_captions, tidy
from segreplay.captions.vocabulary import vocabulary_captions
from segreplay.errors import DatasetError, ModelError
from segreplay.images import Photo, read_photo
from segreplay.store import Store
from tests.captions.conftest import caption_params

WORDS = ["<unk>", "<s>", "</s>", "<pad>", "An", "image", "of", "describe", *(f"w{n}" for n in range(40))]
TINY = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
TINY |= {"initializer_range": 1.0}  # large weights, so that the photo decides the words
TEXT = TINY | {"vocab_size": len(WORDS) + 1, "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 3}
VISION = TINY | {"image_size": 32, "patch_size": 16}

needs_flamingo = pytest.mark.skipif(not find_spec("open_flamingo"), reason="open_flamingo is not installed")


def tokenizer():
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
    return hf.PreTrainedTokenizerFast(tokenizer_object=words, **special)


def save(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def blip(tmp_path_factory):
    torch.manual_seed(0)
    config = hf.BlipConfig(
        text_config=TEXT | {"sep_token_id": 2}, vision_config=VISION, initializer_range=1.0
    )
    processor = hf.BlipProcessor(hf.BlipImageProcessor(size={"height": 32, "width": 32}), tokenizer())
    return save(tmp_path_factory.mktemp("blip"), hf.BlipForConditionalGeneration(config), processor)


@pytest.fixture(scope="module")
def llava(tmp_path_factory):
    torch.manual_seed(0)
    config = hf.LlavaConfig(
        vision_config=hf.CLIPVisionConfig(**VISION),
        text_config=hf.LlamaConfig(**TEXT),
        image_token_index=len(WORDS),
    )
    words = tokenizer()
    words.add_special_tokens({"additional_special_tokens": ["<image>"]})
    processor = hf.LlavaProcessor(
        hf.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32),
        words,
        patch_size=16,
        chat_template="<image> {{ messages[0].content[1].text }} describe describe",
    )
    return save(tmp_path_factory.mktemp("llava"), hf.LlavaForConditionalGeneration(config), processor)


@pytest.fixture(scope="module")
def flamingo(tmp_path_factory):
    """Parameters for a checkpoint with the keys of the released ones."""
    import open_clip
    from open_flamingo import create_model_and_transforms

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("flamingo")
    vision = {"image_size": 32, "patch_size": 16, "width": 64, "layers": 1}
    text = {"context_length": 4, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1}
    config = folder / "tiny-vit.json"
    config.write_text(json.dumps({"embed_dim": 8, "vision_cfg": vision, "text_cfg": text}))
    open_clip.add_model_config(config)
    torch.save(open_clip.create_model("tiny-vit").state_dict(), folder / "vit.pt")
    save(folder, hf.GPTNeoXForCausalLM(hf.GPTNeoXConfig(**TEXT)).half(), tokenizer())
    model, _, _ = create_model_and_transforms("tiny-vit", str(folder / "vit.pt"), str(folder), str(folder), 2)
    weights = {
        key.replace("lm_head", "embed_out"): torch.randn_like(value)
        for key, value in model.named_parameters()
        if value.requires_grad or "lm_head" in key
    }
    weights["lang_encoder.gpt_neox.layers.0.decoder_layer.attention.masked_bias"] = torch.tensor(-1e9)
    torch.save(weights, folder / "checkpoint.pt")
    return {
        "checkpoint": str(folder / "checkpoint.pt"),
        "language_model": str(folder),
        "vision_model": "tiny-vit",
        "vision_weights": str(folder / "vit.pt"),
    }


@pytest.fixture(autouse=True)
def exact_arithmetic(monkeypatch):
    monkeypatch.setenv("SEGREPLAY_PRECISION", "float32")


def test_a_plain_captioner_gives_what_transformers_gives(blip, photos, store):
    processor = hf.BlipProcessor.from_pretrained(blip)
    pixels = processor(images=[read_photo(photo.path) for photo in photos], return_tensors="pt")
    model = hf.BlipForConditionalGeneration.from_pretrained(blip)
    tokens = model.generate(**pixels, num_beams=3, max_new_tokens=5)
    expected = processor.batch_decode(tokens, skip_special_tokens=True)
    assert len(set(expected)) > 1
    assert caption_photos(photos, caption_params("transformers", model=blip), store) == expected


def git():
    return hf.GitForCausalLM(hf.GitConfig(vision_config=VISION, **TEXT))


def vit_gpt2():
    config = hf.VisionEncoderDecoderConfig.from_encoder_decoder_configs(
        hf.ViTConfig(**VISION), hf.GPT2Config(**TEXT), decoder_start_token_id=1, pad_token_id=3
    )
    return hf.VisionEncoderDecoderModel(config)


@pytest.mark.parametrize("build", [git, vit_gpt2])
def test_other_families_of_plain_captioners(build, photos, store, tmp_path):
    torch.manual_seed(0)
    model, pixels = build().eval(), hf.ViTImageProcessor(size={"height": 32, "width": 32})
    inputs = pixels([read_photo(photo.path) for photo in photos], return_tensors="pt")
    tokens = model.generate(**inputs, num_beams=3, max_new_tokens=5)
    params = caption_params("transformers", model=save(tmp_path / "model", model, pixels, tokenizer()))
    expected = tokenizer().batch_decode(tokens, skip_special_tokens=True)
    assert len(set(expected)) > 1
    assert generated_captions(photos, params, store) == expected


def test_the_vocabulary_speaks_where_a_model_is_silent(photos, warm_store, tmp_path):
    model = git()
    model.output.bias.data[TEXT["eos_token_id"]] = 1000
    params = caption_params(
        "transformers", model=save(tmp_path, model, hf.ViTImageProcessor(size=32), tokenizer())
    )
    assert caption_photos(photos, params, warm_store) == vocabulary_captions(photos, warm_store)


def test_a_model_saved_again_in_its_folder_captions_afresh(photos, store, tmp_path):
    captions = []
    for seed in (0, 1):
        torch.manual_seed(seed)
        save(tmp_path / "model", vit_gpt2(), hf.ViTImageProcessor(size=32), tokenizer())
        captions.append(
            caption_photos(photos, caption_params("transformers", model=tmp_path / "model"), store)
        )
    assert captions[0] != captions[1]


def test_a_chat_models_captions_leave_out_the_prompt(llava, photos, store):
    captions = caption_photos(photos, caption_params("transformers", model=llava), store)
    assert all(len(caption.split()) <= 5 and "describe describe" not in caption for caption in captions)


def test_finished_batches_survive_a_failure_and_belong_to_their_settings(blip, photos, store, tmp_path):
    params = caption_params("transformers", model=blip)
    gone = [Photo(tmp_path / "gone.jpg", photo.sha256) for photo in photos]
    with pytest.raises(DatasetError):
        caption_photos([*photos[:2], gone[2]], params, store)
    assert caption_photos(gone[:2], params, store) == caption_photos(photos[:2], params, Store(tmp_path))
    with pytest.raises(DatasetError):
        caption_photos(gone[:2], caption_params("transformers", model=blip, beams=1), store)


WORKER = """
import json, sys
from pathlib import Path
from segreplay.captions.captioner import caption_photos
from segreplay.images import Photo
from segreplay.params.caption import CaptionParams
from segreplay.store import Store

photos = [Photo(Path(path), sha256) for path, sha256 in json.loads(sys.argv[1])]
params = CaptionParams.model_validate_json(sys.argv[2])
print(json.dumps(caption_photos(photos, params, Store(Path(sys.argv[3])))))
"""


def test_two_processes_with_unlike_stores_share_the_work(blip, photos, store, tmp_path):
    params = caption_params("transformers", model=blip, batch_size=1)
    caption_photos(photos[:1], params, Store(tmp_path / "0"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    shared = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
    shared |= {"PYTHONPATH": pathsep.join(sys.path), "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-c", WORKER, json.dumps(photos, default=str), params.model_dump_json()]
    workers = [
        Popen([*command, tmp_path / rank], env=environ | shared | {"RANK": rank}, stdout=PIPE)
        for rank in "01"
    ]
    outputs = [worker.communicate(timeout=300)[0].splitlines()[-1] for worker in workers]
    assert [json.loads(output) for output in outputs] == [caption_photos(photos, params, store)] * 2
    assert Store(tmp_path / "1").execute("SELECT key FROM records") == [(photos[2].sha256,)]


def test_a_folder_without_a_model_is_a_clear_error(photos, store, tmp_path):
    with pytest.raises(ModelError, match=r"Check caption\.transformers\.model"):
        caption_photos(photos, caption_params("transformers", model=tmp_path), store)


@needs_flamingo
def test_flamingo_sees_each_photo_whatever_the_batch(flamingo, photos, store, tmp_path):
    captions = caption_photos(photos, caption_params("openflamingo", **flamingo), store)
    alone = caption_photos(photos, caption_params("openflamingo", batch_size=1, **flamingo), Store(tmp_path))
    assert captions == alone
    assert len(set(captions)) > 1
    assert all(caption.startswith("An image of ") and "<" not in caption for caption in captions)


@needs_flamingo
def test_flamingos_prompt_stays_unless_it_is_a_label():
    from segreplay.captions.flamingo import finish

    assert finish("An image of", " a dog") == "An image of a dog"
    assert finish("An image of", " ") == ""
    assert finish("Output:", "A dog.Output: A cat") == "A dog."


@needs_flamingo
@pytest.mark.parametrize(("every", "fault"), [(4, "no place for"), (1, "lacks .*gated_cross_attn")])
def test_flamingo_refuses_a_checkpoint_of_another_shape(flamingo, photos, store, every, fault):
    with pytest.raises(ModelError, match=fault):
        caption_photos(photos, caption_params("openflamingo", cross_attention_every=every, **flamingo), store)


def test_without_flamingo_the_error_gives_the_install_command(photos, store, monkeypatch):
    monkeypatch.setitem(sys.modules, "open_flamingo", None)
    with pytest.raises(ModelError, match="pip install --no-deps open_flamingo"):
        caption_photos(photos, caption_params("openflamingo"), store)


def test_tidy_keeps_the_first_line():
    assert tidy(' "a dog  on a sofa."\nPhoto by') == "a dog on a sofa"
