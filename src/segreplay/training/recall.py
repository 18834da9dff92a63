"""RECALL and RECALL+: replay on a frozen encoder, each class labelled by the decoder that first learned it.

The checkpoint keeps those helper decoders as `recall.FIRST.*`, where FIRST is a helper's first class.
"""

import torch
from torch import Tensor, nn

from segreplay.models.devices import device
from segreplay.models.network import Segmenter, named_arrays
from segreplay.params.method import RecallOptions
from segreplay.training import losses
from segreplay.training.feed import Item
from segreplay.training.label_rules import inpaint_background, inpaint_knowledge, large_enough
from segreplay.training.labelling import predicted_labels
from segreplay.training.lesson import Lesson
from segreplay.training.masks import mask_items
from segreplay.training.recipe import Pass, Recipe
from segreplay.training.trainer import fit


def recall_recipe(lesson: Lesson, options: RecallOptions) -> Recipe:
    step, network, old_network = lesson.step, lesson.network(), lesson.old_network()
    inpaint = options.background_inpainting and not step.protocol.startswith("sequential")
    helpers = _old_helpers(lesson, old_network)
    replay_items = _replay_items(lesson, helpers, options.size_threshold)
    helpers[step.n_old] = _train_helper(lesson, old_network.encoder, options)
    judge = _Snapshot(_on_encoder(lesson, old_network.encoder, len(step.classes)))

    def loss(now: Pass) -> Tensor:
        labels, replayed = now.batch.labels, now.replayed[:, None, None]
        if inpaint and not replayed.all():
            previous = now.through(old_network, same_encoder=True).prediction
            labels = torch.where(replayed, labels, inpaint_background(labels, previous))
        if options.knowledge_inpainting is not None and now.done >= options.knowledge_inpainting:
            current = now.through(judge.of(network), same_encoder=True).prediction
            labels = torch.where(replayed, inpaint_knowledge(labels, current, step.n_old), labels)
        return losses.cross_entropy(now.logits, labels)

    return Recipe(
        network=network,
        step_items=mask_items(lesson, keep_void=False if inpaint else None),
        replay_items=replay_items,
        loss=loss,
        modules=[judge],
        freeze_encoder=True,
        alternate=True,
        kept={
            name: array
            for first, helper in helpers.items()
            for name, array in named_arrays(_head(helper), f"recall.{first}.").items()
        },
    )


class _Snapshot(nn.Module):
    """The network as it was when first asked for. Being a module, it is saved with the resume state."""

    taken: Tensor

    def __init__(self, copy: Segmenter) -> None:
        super().__init__()
        self.head = _head(copy).requires_grad_(False)
        self.copies = [copy]  # in a list, to leave the shared encoder out of the state
        self.register_buffer("taken", torch.tensor(False))

    def of(self, network: Segmenter) -> Segmenter:
        if not self.taken:
            self.head.load_state_dict(_head(network).state_dict())
            self.taken.fill_(True)
        return self.copies[0]


def _old_helpers(lesson: Lesson, old_network: Segmenter) -> dict[int, Segmenter]:
    """By first class. At RECALL's first step, the previous network is the helper of every old class."""
    assert lesson.previous is not None
    helpers = {}
    for first in sorted({int(name.split(".")[0]) for name in lesson.previous.part("recall")}):
        state = {name: torch.tensor(array) for name, array in lesson.previous.part(f"recall.{first}").items()}
        helpers[first] = _on_encoder(lesson, old_network.encoder, len(state["classifier.bias"])).eval()
        _head(helpers[first]).load_state_dict(state)
    return helpers or {1: old_network}


def _replay_items(lesson: Lesson, helpers: dict[int, Segmenter], by_size: bool) -> list[Item]:
    assert lesson.previous is not None
    sizes = lesson.previous.settings.get("sizes", {}) if by_size else {}
    items = []
    for first, stop in zip(helpers, [*list(helpers)[1:], lesson.step.n_old], strict=True):
        images = [image for image in lesson.replay if first <= image.class_id < stop]
        maps = predicted_labels(helpers[first], [image.photo for image in images], lesson, first)
        items += [
            Item(photo, labels, (class_id,))
            for (photo, class_id), labels in zip(images, maps, strict=True)
            if large_enough(labels(), class_id, sizes.get(str(class_id), 0))
        ]
    return items


def _train_helper(lesson: Lesson, encoder: nn.Module, options: RecallOptions) -> Segmenter:
    """A fresh decoder for this step's classes, to which every other label is background."""
    n_old = lesson.step.n_old
    helper = _on_encoder(lesson, encoder, len(lesson.step.classes) - n_old + 1)

    def loss(now: Pass) -> Tensor:
        labels = now.batch.labels
        return losses.cross_entropy(
            now.logits, torch.where(labels > 0, (labels - n_old + 1).clamp_min(0), labels)
        )

    recipe = Recipe(
        network=helper,
        step_items=mask_items(lesson),
        loss=loss,
        freeze_encoder=True,
        schedule=options.helper_schedule,
    )
    fit(recipe, lesson, "helper")
    return helper


def _on_encoder(lesson: Lesson, encoder: nn.Module, n_classes: int) -> Segmenter:
    network = Segmenter(lesson.model, lesson.family, n_classes)
    network.encoder = encoder
    return network.to(device())


def _head(network: Segmenter) -> nn.Module:
    return nn.ModuleDict({"decoder": network.decoder, "classifier": network.classifier})
