"""LfW's domain discriminator: an EfficientNet-B0 that tells dataset from web photos by their spectrum."""

import copy
from collections.abc import Iterator, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim.swa_utils import update_bn
from torchvision.models import efficientnet_b0

from segreplay.images import Photo, read_photo
from segreplay.models.devices import device
from segreplay.params.replay import FourierParams
from segreplay.progress import progress

BATCH = 16
EPOCH_BATCHES = 16
STATISTICS_BATCHES = 4
HELD_OUT = 32  # of each side at most
PATIENCE = 2


def amplitude_spectra(photos: Sequence[Photo], side: int) -> Tensor:
    """(N, 3, side, side): log(1 + |FFT|) of each channel, with the lowest frequency in the middle."""
    pixels = np.stack([np.asarray(read_photo(photo.path, side).resize((side, side))) for photo in photos])
    channels = torch.from_numpy(pixels).to(device()).permute(0, 3, 1, 2) / 255
    return torch.fft.fftshift(torch.fft.fft2(channels).abs().log1p(), dim=(-2, -1))


def train_discriminator(
    dataset: Sequence[Photo], web: Sequence[Photo], params: FourierParams, seed: int
) -> dict[str, np.ndarray]:
    """The weights with the least held-out cross-entropy, from balanced batches. Each side needs 2 photos."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    held, rest = zip(*(_hold_out(side, rng) for side in (web, dataset)), strict=True)
    network = _network()
    optimiser = torch.optim.Adam(network.parameters())
    truth = torch.arange(2, device=device()).repeat_interleave(BATCH // 2)

    def batches(count: int) -> Iterator[Tensor]:
        for _ in range(count):
            photos = [side[index] for side in rest for index in rng.integers(len(side), size=BATCH // 2)]
            yield amplitude_spectra(photos, params.side)

    best_loss, best_epoch, best = np.inf, 0, network.state_dict()
    for epoch in progress(range(params.epochs), "Fourier discriminator"):
        network.train()
        for batch in batches(EPOCH_BATCHES):
            optimiser.zero_grad()
            F.cross_entropy(network(batch), truth).backward()
            optimiser.step()
        # After so few batches the running statistics lag so far that every photo gets the same score.
        update_bn(batches(STATISTICS_BATCHES), network)
        loss = -sum(_log_p(network, side, params.side)[:, label].mean() for label, side in enumerate(held))
        if loss < best_loss:
            best_loss, best_epoch, best = loss, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= PATIENCE:
            break
    return {name: tensor.cpu().numpy() for name, tensor in best.items()} | {"side": np.array(params.side)}


def dataset_probability(weights: dict[str, np.ndarray], photos: Sequence[Photo]) -> np.ndarray:
    network = _network()
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
    return np.exp(_log_p(network, photos, int(weights["side"]))[:, 1])


def _network() -> nn.Module:
    network = efficientnet_b0(num_classes=2)
    nn.init.zeros_(network.classifier[-1].weight)  # torchvision's range suits a thousand classes, not two
    return network.to(device())


def _hold_out(photos: Sequence[Photo], rng: np.random.Generator) -> tuple[list[Photo], list[Photo]]:
    shuffled = [photos[index] for index in rng.permutation(len(photos)).tolist()]
    count = min(max(len(photos) // 5, 1), HELD_OUT)
    return shuffled[:count], shuffled[count:]


@torch.no_grad()
def _log_p(network: nn.Module, photos: Sequence[Photo], side: int) -> np.ndarray:
    network.eval()
    batches = (
        amplitude_spectra(photos[start : start + BATCH], side) for start in range(0, len(photos), BATCH)
    )
    return torch.cat([network(batch).log_softmax(dim=1) for batch in batches]).cpu().numpy()
