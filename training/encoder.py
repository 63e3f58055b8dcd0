"""Training the encoder to give SFace's signatures.

Each face is shown twice. In one showing both networks see it alike, and the pupil also imitates the
teacher's feature maps. In the other the pupil sees it shaken, covered, degraded or mirrored, and
must still give the clean face's signature. That is how it can pass its teacher.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.atlas import Atlas
from training.composites import CompositeMaker
from training.lessons import HINT_WIDTHS, LessonPool
from training.networks import Encoder
from training.optimisation import Training, mixed_precision
from training.transforms import chance

SETS = ("fairface", "lfw", "renders")
IMITATION = 0.7
"""The weight of the feature maps at the start. It fades, as only the signature matters."""
MIRRORED = 0.6


class EncoderTraining(Training):
    """A step takes `batch` pictures."""

    networks = ("encoder",)

    def __init__(self, corpus: Path, batch: int) -> None:
        super().__init__()
        atlas = Atlas(sorted(shard for name in SETS for shard in corpus.glob(f"training/{name}-*")))
        self.encoder = Encoder()
        self.adapters = nn.ModuleList(map(nn.Linear, self.encoder.widths, HINT_WIDTHS))
        self._pool, self._unseen = LessonPool(CompositeMaker(atlas), batch // 2), {}
        for shard in sorted(corpus.glob("development/*-000.safetensors")):
            blocks = CompositeMaker(Atlas([shard])).plain(every=10).split(64)
            targets = torch.cat([self._pool.teacher(block)[0] for block in blocks])
            self._unseen[shard.stem] = blocks, targets

    def validation(self) -> dict[str, Tensor]:
        """The mean cosine with the teacher, on faces that are not trained on."""
        return {
            name: functional.cosine_similarity(
                torch.cat([self.encoder(own)[0] for own in blocks]), targets
            ).mean()
            for name, (blocks, targets) in self._unseen.items()
        }

    def losses(self, progress: float) -> dict[str, Tensor]:
        self._pool.renew()
        clean, _, signatures, *hints = self._pool.draw()
        _, harder, others, *_ = self._pool.draw()
        half, targets = len(clean), torch.cat([signatures, others])
        harder = torch.where(chance(MIRRORED, half, 1, 1, 1), harder.flip(2), harder)
        pictures = torch.cat([clean, harder]).permute(0, 3, 1, 2) / 255
        with mixed_precision(pictures):
            outputs, maps = self.encoder(pictures)
            errors = [
                functional.mse_loss(adapter(own[:half].permute(0, 2, 3, 1)), hint)
                for adapter, own, hint in zip(self.adapters, maps, hints, strict=True)
            ]
        # The squared error leaves a doubtful face's output short; the cosine sharpens the rest.
        squares = (outputs - targets).square().sum(1)
        misses = 1 - functional.cosine_similarity(outputs, targets) + squares / 2
        return {
            "same": misses[:half].mean() / 2,
            "harder": misses[half:].mean() / 2,
            "maps": IMITATION * max(1 - progress / 0.9, 0.02) * torch.stack(errors).mean(),
        }
