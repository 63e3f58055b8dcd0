"""Training the encoder to give SFace's signatures.

The pupil also imitates the teacher's feature maps. It sees some faces covered or degraded, and must
still give the clean face's signature. That is how it can pass its teacher.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.atlas import Atlas
from training.composites import CompositeMaker
from training.lessons import HINT_WIDTHS, Lessons
from training.networks import Encoder
from training.optimisation import Training, mixed_precision

IMITATION = 1.0
"""The weight of the feature maps at the start. It fades, as only the signature matters."""


class EncoderTraining(Training):
    """A step takes `batch` pictures."""

    networks = ("encoder",)

    def __init__(self, corpus: Path, batch: int) -> None:
        super().__init__()
        atlas = Atlas(sorted(corpus.glob("training/*")))
        self.encoder = Encoder()
        self.adapters = nn.ModuleList(map(nn.Linear, self.encoder.widths, HINT_WIDTHS))
        self._lessons, self._unseen = Lessons(CompositeMaker(atlas), batch), {}
        for shard in sorted(corpus.glob("development/*-000.safetensors")):
            blocks = CompositeMaker(Atlas([shard])).plain(every=10).split(64)
            targets = torch.cat([self._lessons.teacher(block)[0] for block in blocks])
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
        pictures, targets, hints = next(self._lessons)
        with mixed_precision(pictures):
            outputs, maps = self.encoder(pictures)
            errors = [
                functional.mse_loss(adapter(own.permute(0, 2, 3, 1)), hint)
                for adapter, own, hint in zip(self.adapters, maps, hints, strict=True)
            ]
        # The squared error leaves a doubtful face's output short; the cosine sharpens the rest.
        return {
            "cosine": 1 - functional.cosine_similarity(outputs, targets).mean(),
            "squares": (outputs - targets).square().sum(1).mean() / 2,
            "maps": IMITATION * max(1 - progress / 0.9, 0.02) * torch.stack(errors).mean(),
        }
