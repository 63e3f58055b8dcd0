"""What to train. The paper's model and the default are two settings of the same parts."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

_CHOICES = {
    "templates": ("local", "whole"),
    "identities": ("learned", "mean", "max"),
    "decision": ("cosine", "svm"),
    "voting": ("hashed", "summed"),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The architecture of a hierarchy. Raises ValueError for a field that is out of range."""

    templates: Literal["local", "whole"] = "local"
    """Layer 2: small templates pooled locally, or the paper's whole faces pooled by maximum."""
    identities: Literal["learned", "mean", "max"] = "learned"
    """Layer 3: learned directions, or the paper's pooling over each training person."""
    decision: Literal["cosine", "svm"] = "cosine"
    """Judge a pair by its cosine, or by the paper's RBF-SVM on the signatures' difference."""
    whiten: bool = True
    """Whiten what layer 3 pools and, under the summed vote, the whole templates too."""
    dimensions: int = 512
    """Of a learned layer 3. More helps with wide poses, if there are photos enough."""
    directions: int | None = None
    """How many of those tell people apart, half at most. Rendered people differ in few ways."""
    evening: float = 0.0
    """From 0 to 1: how far to even out those directions, when a few would drown the rest."""
    seed: int = 0

    # The rest shape whole templates only.
    features: tuple[str, ...] = ("hog", "lbp")
    template_faces: int = 2000
    """Faces stored as templates, each at five rotations. More is slower and a little better."""
    scales: int = 5
    components: int | None = 400
    """The size of the PCA approximation. None computes exact dot products."""
    consensus: int | None = 20
    """How many of the most popular windows are pooled. None pools all, without hashing."""
    voting: Literal["hashed", "summed"] = "summed"
    """Templates vote through the paper's hash tables, or are summed into the finder's one voter.
    That is faster, and aligns the face, which the paper does without."""
    hash_tables: int = 20
    hash_bits: int = 24

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}")
        if not self.features or not set(self.features) <= {"hog", "lbp"}:
            raise ValueError(f"features must be among ('hog', 'lbp'), not {self.features!r}")
        for name in (
            "dimensions",
            "directions",
            "template_faces",
            "scales",
            "components",
            "consensus",
            "hash_tables",
        ):
            if (value := getattr(self, name)) is not None and value < 1:
                raise ValueError(f"{name} must be at least 1, not {value}")
        if not 0 <= self.evening <= 1:
            raise ValueError(f"evening must be from 0 to 1, not {self.evening}")
        if self.hash_bits not in range(2, 63, 2):
            raise ValueError(f"hash_bits must be even and from 2 to 62, not {self.hash_bits}")

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Return the architecture of Liao et al., laptop-sized, with any `changes`.

        Hashed votes over twelve scales choose the windows. Whitening layer 2 is our addition.
        """
        return replace(cls.aligned(voting="hashed", scales=12, consensus=64), **changes)

    @classmethod
    def literal(cls, **changes: Any) -> Self:
        """Return the paper read literally, with no whitening, and with any `changes`."""
        return replace(cls.paper(whiten=False), **changes)

    @classmethod
    def aligned(cls, **changes: Any) -> Self:
        """Return our variant of the paper, which pools round a found face, with any `changes`."""
        return replace(cls(templates="whole", identities="mean"), **changes)
