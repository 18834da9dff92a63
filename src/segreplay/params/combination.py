"""What the method makes of the other choices, and which combinations are refused."""

from typing import Literal

from segreplay.errors import ParamsError
from segreplay.params.method import MethodParams
from segreplay.params.replay import ReplayParams
from segreplay.params.scenario import ScenarioParams
from segreplay.params.selector import SelectorParams

Supervision = Literal["tags", "masks", "names"]

_DEFAULT_SELECTOR = "prototype_image"
_NEED_A_SOURCE_IMAGE = ("image_image", "image_text", "text_image", "text_text", "wordnet")


def effective_supervision(method: MethodParams, supervision: Supervision) -> Supervision:
    """What the steps after 0 get. Names become tags on web photos, so they serve a method that needs tags."""
    if method.supervision == "tags" and supervision == "names":
        return "names"
    return method.supervision or supervision


def effective_selector(method: MethodParams, selector: SelectorParams) -> SelectorParams:
    return SelectorParams.model_validate({**dict(selector), "name": method.selector or selector.name})


def check_combination(
    method: MethodParams,
    supervision: Supervision,
    selector: SelectorParams,
    replay: ReplayParams,
    scenario: ScenarioParams,
) -> None:
    """Refuse choices that cannot work together, or of which the method would silently ignore one."""
    name = method.name
    if supervision not in ("tags", effective_supervision(method, supervision)):
        others = "mib or recall" if supervision == "masks" else "lfw or thesis"
        raise _refusal(
            f"the method {name} learns from {method.supervision}, but supervision is {supervision}",
            f"Leave supervision at tags, or choose guided, {others}",
        )
    if method.selector and selector.name not in (_DEFAULT_SELECTOR, method.selector):
        raise _refusal(
            f"the method {name} selects with {method.selector}, but selector.name is {selector.name}",
            f"Leave selector.name at {_DEFAULT_SELECTOR}, set method.selector to null, or choose thesis",
        )
    chosen = effective_selector(method, selector).name
    if method.queries == "names" and replay.per_class and chosen in _NEED_A_SOURCE_IMAGE:
        raise _refusal(
            f"the selector {chosen} compares a result with the image whose caption was the query, "
            f"but the method {name} asks for class names",
            "Choose a prototype or pca selector, or set method.queries to captions",
        )
    if name in ("finetune", "ilt", "mib") and method.queries != "none":
        raise _refusal(
            f"the method {name} replays nothing, but method.queries is {method.queries}",
            "Set it to none, or choose guided or recall",
        )
    given = effective_supervision(method, supervision)
    if scenario.protocol == "sequential_masked" and scenario.steps and given != "masks":
        raise _refusal(
            f"sequential_masked never teaches the background, which learning from {given} needs",
            "Choose another scenario.protocol, or a method that learns from masks",
        )


def _refusal(cause: str, remedy: str) -> ParamsError:
    return ParamsError(f"params.yaml: {cause}. {remedy}.")
