"""Captions from any image-to-text model of transformers."""

from typing import Any

from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer

from segreplay.errors import ModelError
from segreplay.models.devices import compute_type, device
from segreplay.params.caption import TransformersParams


class ImageToText:
    """Plain captioners (BLIP, GIT, ViT-GPT2) get the image alone; chat models also get the instruction."""

    def __init__(self, params: TransformersParams, decoding: dict[str, Any]) -> None:
        self.params, self.decoding = params, decoding
        try:
            self.model = AutoModelForImageTextToText.from_pretrained(params.model, dtype=compute_type())
            self.processor = AutoProcessor.from_pretrained(params.model)
            self.chats = hasattr(self.processor, "image_processor") and bool(self.processor.chat_template)
            if self.chats:
                self.tokenizer = self.processor.tokenizer
                self.tokenizer.padding_side = "left"
            else:
                self.processor = AutoImageProcessor.from_pretrained(params.model)
                self.tokenizer = AutoTokenizer.from_pretrained(params.model)
        except (OSError, ValueError, ImportError) as error:
            raise ModelError(
                f"{params.model}: cannot be loaded as an image-to-text model. Check "
                f"caption.transformers.model and the connection. ({str(error).splitlines()[0]})"
            ) from error
        self.model.to(device())

    def __call__(self, images: list[Image.Image]) -> list[str]:
        inputs = self._chat(images) if self.chats else self.processor(images=images, return_tensors="pt")
        tokens = self.model.generate(**inputs.to(device(), self.model.dtype), **self.decoding)
        if self.chats and not self.model.config.is_encoder_decoder:
            tokens = tokens[:, inputs["input_ids"].shape[1] :]
        return self.tokenizer.batch_decode(tokens, skip_special_tokens=True)

    def _chat(self, images: list[Image.Image]) -> Any:
        content = [{"type": "image"}, {"type": "text", "text": self.params.instruction}]
        text = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        # Tiles serve the reading of documents. They make a caption many times slower, and no better.
        whole = {"do_image_splitting": False}
        return self.processor(
            images=[[image] for image in images],
            text=[text] * len(images),
            padding=True,
            return_tensors="pt",
            **(whole if hasattr(self.processor.image_processor, "do_image_splitting") else {}),
        )
