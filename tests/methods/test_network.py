"""The networks, and the parts written for speed against PyTorch's own."""

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from segreplay.errors import ModelError
from segreplay.models.dilated import dilated_convolution
from segreplay.models.network import Segmenter
from segreplay.params.model import DeepLabModel
from segreplay.training.masks import split_background
from segreplay.training.optimiser import AdamW, Sgd
from segreplay.training.recipe import resized

SIDES = st.integers(1, 14)


@pytest.mark.parametrize(("depth", "channels"), [(18, 512), (50, 2048), (101, 2048)])
@pytest.mark.parametrize(("family", "crop", "grid"), [("a", 512, 32), ("b", 321, 41)])
def test_deeplab_has_the_published_shape(depth, channels, family, crop, grid):
    model = DeepLabModel(name="deeplab", backbone=f"resnet{depth}.a1_in1k", crop=None)
    with torch.device("meta"), torch.no_grad():
        network = Segmenter(model, family, 21).eval()
        features = network.encoder(torch.empty(1, 3, crop, crop))
        assert network.head(features).shape == (1, 21, grid, grid)
    assert features.shape == (1, channels, grid, grid)
    assert (model.crop_side(family), network.channels) == (crop, channels)


def test_an_unknown_backbone_is_refused():
    with pytest.raises(ModelError, match=r"model\.backbone: cannot load resnet19"):
        Segmenter(DeepLabModel(name="deeplab", backbone="resnet19", crop=None), "a", 3)


@pytest.mark.parametrize(("model", "method"), [("frozen", "mib"), ("deeplab", "mib"), ("deeplab", "ilt")])
@torch.no_grad()
def test_new_rows_leave_the_old_logits_and_mib_splits_the_background(request, model, method):
    with torch.enable_grad():
        lesson = request.getfixturevalue(model).lesson(method)
    old, new = lesson.old_network().cpu(), lesson.network()
    features = torch.randn(2, old.channels, 3, 3, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(new.head(features)[:, :4], old.head(features), atol=1e-4, rtol=1e-4)
    split_background(new, n_old=4)
    before = old.head(features).softmax(1)
    third = before[:, :1] / 3
    expected = torch.cat([third, before[:, 1:], third, third], 1)
    torch.testing.assert_close(new.head(features).softmax(1), expected, atol=1e-4, rtol=1e-4)


@given(SIDES, SIDES, st.integers(2, 18))
def test_a_dilated_convolution_has_the_stock_gradients(height, width, rate):
    torch.manual_seed(0)
    given = [
        torch.randn(*shape, dtype=torch.float64, requires_grad=True)
        for shape in ((2, 3, height, width), (4, 3, 3, 3))
    ]
    ours, stock = dilated_convolution(*given, rate), F.conv2d(*given, padding=rate, dilation=rate)
    torch.testing.assert_close(ours, stock)
    torch.testing.assert_close(*(torch.autograd.grad(out.sin().sum(), given) for out in (ours, stock)))


@given(SIDES, SIDES, st.integers(1, 70), st.integers(1, 70))
def test_resizing_is_bilinear(height, width, new_height, new_width):
    maps = torch.randn(2, 3, height, width, generator=torch.Generator().manual_seed(0))
    expected = F.interpolate(maps, (new_height, new_width), mode="bilinear", align_corners=False)
    torch.testing.assert_close(resized(maps, expected), expected)


def stock_sgd(kernel, bias, family):
    groups = [{"params": [kernel]}, {"params": [bias], "weight_decay": 1e-4 * (family == "a")}]
    return torch.optim.SGD(groups, 0.1, momentum=0.9, weight_decay=1e-4, nesterov=family == "a")


@pytest.mark.parametrize("kind", ["a", "b", "adamw"])
def test_the_optimisers_follow_the_stock_ones(kind):
    torch.manual_seed(0)
    start = [torch.randn(4, 3, 3, 3).to(memory_format=torch.channels_last), torch.randn(4)]
    ours, theirs = ([torch.nn.Parameter(tensor.clone()) for tensor in start] for _ in range(2))
    optimiser = AdamW(ours, 0.05) if kind == "adamw" else Sgd(ours, kind)
    stock = torch.optim.AdamW(theirs, 0.1, weight_decay=0.05) if kind == "adamw" else stock_sgd(*theirs, kind)
    for iteration in range(5):
        for kernel, bias in (ours, theirs):
            kernel.grad = bias.grad = None
            (kernel.sin().sum() + (bias.cos().sum() if iteration else 0)).backward()
        optimiser.step(0.1)
        stock.step()
    torch.testing.assert_close(ours, theirs, atol=3e-6, rtol=0)
