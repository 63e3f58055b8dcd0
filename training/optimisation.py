"""The training loop that both networks share."""

import time
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from training.networks import Convolution

MUON_RATE, MUON_DECAY, ADAM_RATE = 0.02, 0.02, 2e-3
WARM_UP_STEPS = 100
COOLING = 0.7
"""The last share of a run, over which the rates fall linearly to nothing."""
REPORTS = 20


@dataclass(frozen=True)
class Budget:
    minutes: float
    rate: float = 1.0
    """A factor on the learning rates, for a run that resumes."""


class Training(nn.Module):
    """Some networks, with the losses that teach them."""

    networks: tuple[str, ...]
    """The attributes that are bundled, under these names."""

    def losses(self, progress: float) -> dict[str, Tensor]:
        """On a fresh batch, at this share of the run."""
        raise NotImplementedError

    def validation(self) -> dict[str, Tensor]:
        return {}


def use_best_device(seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True


def mixed_precision(pictures: Tensor) -> torch.autocast:
    return torch.autocast(pictures.device.type, torch.bfloat16)


def optimise(model: Training, budget: Budget, checkpoint: Path) -> None:
    """Minimise the sum of the losses, by Muon for convolutions and AdamW for the rest."""
    matrices = [module.weights for module in model.modules() if isinstance(module, Convolution)]
    if not (torch.cuda.is_available() or torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        matrices = []  # Muon works in bfloat16, which this processor would take seconds over.
    others = [p for p in model.parameters() if not any(p is matrix for matrix in matrices)]
    groups = [
        {"params": [p for p in others if p.ndim > 1], "weight_decay": 0.1},
        {"params": [p for p in others if p.ndim == 1], "weight_decay": 0},
    ]
    optimisers = {torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True): ADAM_RATE}
    if matrices:
        optimisers[torch.optim.Muon(matrices, weight_decay=MUON_DECAY)] = MUON_RATE
    step, progress, reported, started = 0, 0.0, 0, time.monotonic()
    while progress < 1:
        factor = budget.rate * min((step + 1) / WARM_UP_STEPS, 1, (1 - progress) / COOLING)
        parts = model.losses(progress)
        torch.stack(list(parts.values())).sum().backward()
        for optimiser, rate in optimisers.items():
            for group in optimiser.param_groups:
                group["lr"] = rate * factor
            optimiser.step()
            optimiser.zero_grad()
        step += 1
        if step == 1:
            started = time.monotonic()  # The first step compiles.
        seconds = time.monotonic() - started
        progress = seconds / 60 / budget.minutes
        if int(progress * REPORTS) > reported or step == 1:
            reported = int(progress * REPORTS)
            _save(model, checkpoint)
            with torch.no_grad():
                parts |= model.eval().validation()
            model.train()
            figures = ", ".join(f"{name} {own.item():.4f}" for name, own in parts.items())
            print(f"Step {step}, after {seconds:.0f} s: {figures}", flush=True)


def _save(model: nn.Module, path: Path) -> None:
    state = model.state_dict().items()
    save_file({name: (t.half() if t.ndim > 1 else t).contiguous() for name, t in state}, path)
