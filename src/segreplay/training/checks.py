"""Refusing a step whose data, checkpoint and method do not fit together, before any work."""

from segreplay.errors import DatasetError, ModelError
from segreplay.params.method import WilsonOptions
from segreplay.training.lesson import Lesson


def check_lesson(lesson: Lesson) -> None:
    step, method, previous = lesson.step, lesson.method, lesson.previous
    if not step.examples:
        raise DatasetError(f"step {step.number} has no training photo. Add photos of its classes.")
    if (previous is None or method.supervision == "masks") and step.supervision != "masks":
        who = f"the method {method.name}" if previous else "the first step"
        raise DatasetError(
            f"{who} learns from masks, but step {step.number} has only {step.supervision}. Give it masks"
            + (", or choose guided, wilson, lfw or thesis." if previous else ".")
        )
    if previous is None:
        return
    had, needed = (
        [info.name for info in classes] for classes in (previous.classes, step.classes[: step.n_old])
    )
    if had != needed:
        raise ModelError(
            f"the previous checkpoint knows {', '.join(had)}, but step {step.number} starts from "
            f"{', '.join(needed)}. Train the earlier steps again."
        )
    if previous.model != lesson.model:
        raise ModelError(
            f"the previous checkpoint's model is ({previous.model}), but step {step.number} asks for "
            f"({lesson.model}). Keep one model for all steps."
        )
    if isinstance(method.options, WilsonOptions) and previous.settings["base_loss"] != "bce":
        raise ModelError(
            f"the method {method.name} reads the previous model through a sigmoid, but that model was "
            f"trained with a softmax. Train it from its first step with {method.name}, or choose guided."
        )
