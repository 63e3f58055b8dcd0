"""Training the finder. The verifier learns on the proposer's mistakes as they are made."""

import math
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from fusiform.finders.builtin import verifier
from fusiform.finders.builtin.proposer import CELL, TYPICAL_WIDTH
from fusiform.geometry import arcface
from training.atlas import Atlas
from training.collages import NARROWEST, SIDE, WIDEST, CollageMaker, Collages
from training.degradation import degrade
from training.landmarks import TEMPLATE, alignments_of, from_crop
from training.mistakes import Mistakes
from training.networks import Proposer, Regressor
from training.optimisation import Training, mixed_precision
from training.teacher import Teacher
from training.transforms import chance, inverse, jitter, similarity, uniform, warp


class FinderTraining(Training):
    """A step takes `batch` collages, and twice as many crops of them."""

    networks = ("proposer", "verifier")

    def __init__(self, corpus: Path, batch: int) -> None:
        super().__init__()
        atlas, teacher = Atlas(sorted(corpus.glob("training/*"))), Teacher()
        self.proposer, self.verifier = Proposer(), Regressor(verifier.OUTPUTS)
        self._maker, self._teach, self._batch = CollageMaker(atlas), teacher, batch
        self._mistakes = Mistakes()
        middles = (torch.arange(SIDE // CELL) + 0.5) * CELL
        self._cells = (middles + 1j * middles[:, None]).flatten()
        self._template = torch.tensor(TEMPLATE)
        self._whole = torch.eye(3).repeat(batch, 1, 1)
        self._from_crop, self._from_teacher = map(
            from_crop, (verifier.ALIGNMENT, arcface.ALIGNMENT)
        )

    def losses(self, progress: float) -> dict[str, Tensor]:
        collages = self._maker.make(self._batch)
        pictures = self._maker.render(collages.patches, self._whole, SIDE)
        pictures = degrade(pictures, TYPICAL_WIDTH)
        with mixed_precision(pictures):
            cells = self.proposer(pictures).flatten(1, 2)
        losses, is_target, is_clutter = self._proposer_losses(collages, cells)
        crops = self._choose_crops(collages, cells.detach(), is_target, is_clutter)
        return losses | self._verifier_losses(collages, *crops)

    def _proposer_losses(
        self, collages: Collages, cells: Tensor
    ) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        widths = collages.axes.abs()
        offsets = collages.centres[:, None] - self._cells[:, None]
        gaps = torch.maximum(offsets.real.abs(), offsets.imag.abs())
        is_wanted = collages.sure & (widths > 0.95 * NARROWEST) & (widths < 1.05 * WIDEST)
        gap, face = gaps.masked_fill(~is_wanted[:, None], math.inf).min(-1)
        is_target, is_near = gap < 0.65 * CELL, gap < CELL
        is_plausible = collages.present & (widths < 1.7 * WIDEST)
        is_clutter = ~(is_plausible[:, None] & (gaps < 0.4 * widths[:, None] + CELL / 2)).any(-1)

        offset = (collages.centres.gather(1, face) - self._cells) / CELL
        axis = collages.axes.gather(1, face)
        size, direction = (axis.abs() / TYPICAL_WIDTH).clamp(min=0.1).log(), axis.sgn()
        wanted = torch.stack(
            [offset.real, offset.imag, 2 * size, direction.real, direction.imag], -1
        )
        errors = functional.smooth_l1_loss(cells[..., 1:], wanted, beta=0.2, reduction="none")
        wrong = functional.binary_cross_entropy_with_logits(
            cells[..., 0], is_target.float(), reduction="none"
        )
        losses = {
            "proposal": (wrong * (is_target | is_clutter)).sum() / is_target.sum().clamp(min=1),
            "placement": 0.4 * _mean(errors.sum(-1), is_near),
        }
        return losses, is_target, is_clutter

    def _choose_crops(
        self, collages: Collages, cells: Tensor, is_target: Tensor, is_clutter: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Which collage each crop shows, and its alignment: well-placed faces come first."""
        batch, centres, widths = self._batch, collages.centres, collages.axes.abs()
        is_inside = (torch.view_as_real(centres) - SIDE / 2).abs().amax(-1) < SIDE
        faces = _drawn(collages.sure & is_inside & (widths > 0.7 * NARROWEST), 5 * batch // 8)
        spread = torch.where(chance(0.75, len(faces)), 0.04, 0.13) * uniform(0.3, 1.3, len(faces))
        placed = similarity(centres.flatten()[faces], collages.axes.flatten()[faces])
        placed = placed @ jitter(spread, 1.3 * spread)

        logits = cells[..., 0].view(batch, 1, SIDE // CELL, -1)
        is_peak = (logits == functional.max_pool2d(logits, 3, 1, 1)).flatten(1)
        alarm = (cells[..., 0] + 0.7 * torch.randn_like(cells[..., 0])).masked_fill(
            ~(is_peak & is_clutter), -99
        )
        chosen = torch.cat([_drawn(is_target, 3 * batch // 8), alarm.flatten().topk(batch).indices])
        _, right, down, size, cos, sin = cells.flatten(0, 1)[chosen].unbind(-1)
        centre = self._cells[chosen % len(self._cells)] + CELL * torch.complex(right, down)
        axis = (
            TYPICAL_WIDTH * (size / 2).clamp(-1, 1).exp() * (torch.complex(cos, sin) + 1e-6).sgn()
        )
        astray = torch.polar(
            torch.ones(len(axis)), uniform(-math.pi, math.pi, len(axis)) * chance(0.1, len(axis))
        )
        spread = uniform(0, 0.08, len(axis))
        proposed = similarity(centre, axis * astray) @ jitter(spread, 1.5 * spread)
        rows = torch.cat([faces // centres.shape[1], chosen // len(self._cells)])
        return rows, torch.cat([placed, proposed])

    def _verifier_losses(
        self, collages: Collages, rows: Tensor, alignments: Tensor
    ) -> dict[str, Tensor]:
        count, judged = len(rows), max(self._batch // 24, 1)
        # The first few are drawn again with nothing over them, to show what was lost.
        again = torch.cat([torch.arange(count), torch.arange(judged)])
        patches = [patch.rows(rows[again]) for patch in collages.patches]
        patches[-1].occlusion[count:] = 1
        # The proposer's faintest alarms come last, and make room for the verifier's own.
        is_replayed = self._mistakes.replay(patches, alignments, slice(3 * count // 4, count))
        pictures = self._maker.render(patches, alignments[again] @ self._from_crop, verifier.SIDE)
        crops = degrade(pictures[:count], verifier.ALIGNMENT[1].real.item())
        with mixed_precision(pictures):
            outputs = self.verifier(crops)

        centre, axis = (
            torch.complex(*alignments[:, :2, column, None].unbind(1)) for column in (2, 0)
        )
        offsets = ((collages.centres[rows] - centre) / axis).abs()
        sizes = (collages.axes[rows] / axis).abs().log().abs()
        misfits = (
            (offsets / 0.35).maximum(sizes / 0.45).masked_fill(~collages.present[rows], math.inf)
        )
        misfit, face = misfits.masked_fill(is_replayed[:, None], math.inf).min(1)
        is_sure = collages.sure[rows, face]
        is_face, is_clutter = is_sure & (misfit < 1), misfit > 1.8
        landmarks = (collages.landmarks[rows, face] - centre) / axis
        guessed = self._template + verifier.LANDMARK_UNIT * torch.complex(
            outputs[:, 2:7], outputs[:, 7:]
        )
        # The logarithm keeps the few crops that lie upside down from drowning the rest.
        errors = (1 + ((guessed - landmarks).abs().square() + 1e-4).sqrt() / 0.1).log().mean(1)
        wrong = functional.binary_cross_entropy_with_logits(
            outputs[:, 0], is_face.float(), reduction="none"
        )
        # A mistake is kept where the search would look next: at the face that was imagined.
        worst = (
            outputs[:, 0]
            .masked_fill(is_replayed | (misfit < 2.5), -math.inf)
            .topk(count // 32)
            .indices
        )
        imagined = alignments[worst] @ similarity(*alignments_of(guessed[worst].detach()))
        self._mistakes.add([patch.rows(worst) for patch in patches], imagined)
        quality = self._quality(crops[:judged], pictures[count:], landmarks[:judged])
        return {
            "verdict": 3 * _mean(wrong, is_face | is_clutter),
            "landmarks": 2 * _mean(errors, is_sure & ~is_clutter),
            "quality": min(4, self._batch / 100)
            * _mean((outputs[:judged, 1] - quality).square(), is_face[:judged]),
        }

    def _quality(self, degraded: Tensor, clean: Tensor, landmarks: Tensor) -> Tensor:
        """How much of the clean face's signature SFace still gives, where a clear face's is one."""
        to_crop = (
            inverse(self._from_crop) @ similarity(*alignments_of(landmarks)) @ self._from_teacher
        )
        faces = warp(
            torch.cat([degraded, clean]), to_crop.nan_to_num().repeat(2, 1, 1), arcface.SIDE
        )
        seen, whole = self._teach(faces)[0].chunk(2)
        return (seen * functional.normalize(whole)).sum(1)


def _mean(values: Tensor, counts: Tensor) -> Tensor:
    return torch.where(counts, values, 0).sum() / counts.sum().clamp(min=1)


def _drawn(allowed: Tensor, count: int) -> Tensor:
    """Flat indices of so many allowed entries, at random and perhaps repeated."""
    totals = allowed.flatten().cumsum(0)
    ranks = (torch.rand(count) * totals[-1]).long()
    return torch.searchsorted(totals, ranks, right=True).clamp(max=len(totals) - 1)
