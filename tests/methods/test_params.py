import pytest

from segreplay.errors import ParamsError
from segreplay.params.combination import effective_selector, effective_supervision
from segreplay.params.overrides import load_params
from segreplay.params.settings import check_params


def settings(method, *overrides):
    return check_params(load_params([f"method=${{methods.{method}}}", *overrides]))


@pytest.mark.parametrize("model", ["dinov2-s", "deeplabv3-r18", "deeplabv3-r50", "deeplabv3-r101"])
@pytest.mark.parametrize(
    ("method", "supervision", "selector"),
    [
        ("guided", "tags", "prototype_image"),
        ("finetune", "masks", None),
        ("ilt", "masks", None),
        ("mib", "masks", None),
        ("recall", "masks", "unfiltered"),
        ("recall_plus", "masks", "adversarial"),
        ("wilson", "tags", None),
        ("lfw", "tags", "wordnet"),
        ("thesis", "tags", "prototype_image"),
    ],
)
def test_a_preset_brings_what_it_needs(model, method, supervision, selector):
    chosen = settings(method, f"model=${{models.{model}}}")
    assert (chosen.method.name, chosen.model.name) == (method, model)
    assert effective_supervision(chosen.method, chosen.supervision) == supervision
    assert (
        effective_selector(chosen.method, chosen.selector).name if chosen.replay_budget else None
    ) == selector


def test_the_defaults_are_presets():
    assert check_params(load_params()) == settings("guided", "model=${models.dinov2-s}")


@pytest.mark.parametrize(
    ("method", "overrides", "message"),
    [
        ("wilson", ["supervision=masks"], "wilson learns from tags"),
        ("mib", ["supervision=names"], "mib learns from masks"),
        ("lfw", ["selector.name=pca_text"], "lfw selects with wordnet"),
        ("recall", ["method.selector=image_image"], "asks for class names"),
        ("mib", ["method.queries=captions"], "replays nothing"),
        ("thesis", ["scenario.protocol=sequential_masked"], "never teaches the background"),
        ("thesis", ["method.base_loss=ce"], "set base_loss to bce"),
        ("guided", ["method.name=finetune"], "Choose a method as a whole"),
        ("guided", ["method.name=mib"], r"\$\{methods\.mib\}"),
        ("guided", ["method=mib"], r"\$\{methods\.mib\}"),
        ("guided", ["model.name=deeplabv3-r50"], r"\$\{models\.deeplabv3-r50\}"),
        ("guided", ["model=deeplabv3-r50"], r"\$\{models\.deeplabv3-r50\}"),
        ("guided", ["model=${models.deeplabv3-r18}", "model.crop=8"], r"model\.crop is 8"),
    ],
)
def test_nonsense_is_refused(method, overrides, message):
    with pytest.raises(ParamsError, match=message):
        settings(method, *overrides)
