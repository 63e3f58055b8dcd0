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
from training.lessons import HINT_WIDTHS, Lesson, Lessons
from training.networks import Encoder
from training.optimisation import Training, mixed_precision
from training.teacher import Teacher

LEAST_IMITATION = 0.08
"""The weight of the feature maps fades from one to this, as only the signature matters."""


class EncoderTraining(Training):
    """A step takes `batch` pictures."""

    networks = ("encoder",)

    def __init__(self, corpus: Path, batch: int) -> None:
        super().__init__()
        atlas = Atlas(sorted(corpus.glob("training/*")))
        self.encoder = Encoder()
        self.adapters = nn.ModuleList(map(nn.Linear, self.encoder.widths, HINT_WIDTHS))
        teacher = Teacher()
        self._lessons, self._unseen = Lessons(CompositeMaker(atlas), teacher, batch), {}
        for shard in sorted(corpus.glob("development/*-000.safetensors")):
            faces = CompositeMaker(Atlas([shard])).plain(every=10)
            self._unseen[shard.stem] = faces, teacher(faces)[0] + teacher(faces.flip(-1))[0]

    def validation(self) -> dict[str, Tensor]:
        """The mean cosine with the teacher, on faces that are not trained on."""
        return {
            name: functional.cosine_similarity(self.encoder(faces)[0], targets).mean()
            for name, (faces, targets) in self._unseen.items()
        }

    def losses(self, progress: float) -> dict[str, Tensor]:
        losses = self._losses(next(self._lessons))
        return losses | {"maps": max(1 - progress / 0.9, LEAST_IMITATION) * losses["maps"]}

    @torch.compile(dynamic=False)
    def _losses(self, lesson: Lesson) -> dict[str, Tensor]:
        pictures, targets, hints = lesson
        with mixed_precision(pictures):
            outputs, maps = self.encoder(pictures)
            errors = [
                functional.mse_loss(adapter(own[: len(hint)].permute(0, 2, 3, 1)), hint)
                for adapter, own, hint in zip(self.adapters, maps, hints, strict=True)
            ]
        # The squared error leaves a doubtful face's output short; the cosine sharpens the rest.
        return {
            "cosine": 1 - functional.cosine_similarity(outputs, targets).mean(),
            "squares": (outputs - targets).square().sum(1).mean() / 2,
            "maps": torch.stack(errors).mean(),
        }
