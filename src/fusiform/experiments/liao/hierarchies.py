"""Liao et al.'s model and ours, built from the product's parts and run over lists of photos."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusiform.arrays import Bytes, Floats, Points
from fusiform.experiments.evaluation.variants import VARIANTS, Alteration
from fusiform.experiments.liao.matching import People
from fusiform.experiments.reproduction.lab import Lab
from fusiform.experiments.reproduction.lfw import Split
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.finder import Finder
from fusiform.hierarchy.model import LowerLayers
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.identities import Examples, fit_identities
from fusiform.hierarchy.training.templates import Faces, fit_templates
from fusiform.io.photos import MIN_FACE_PIXELS, Source, read
from fusiform.parallel import ordered_map

CENTRE = np.array([125 + 125j, 96])
"""Where LFW's faces roughly are."""


def seen(
    lab: Lab,
    photos: Sequence[Source],
    look: Callable[[Pyramid], NDArray[Any]],
    alter: Alteration = VARIANTS["original"],
) -> NDArray[Any]:
    """A row for each photo. Its alteration is drawn by its place in the list."""

    def one(index: int) -> NDArray[Any]:
        grey: Bytes = alter(read(photos[index]).grey, lab.rng("alteration", index))
        return look(Pyramid(np.ascontiguousarray(grey)))

    return lab.map(one, range(len(photos)))


def faces_in(lab: Lab, photos: Sequence[Source], finder: Finder | None = None) -> Faces:
    """Located by a finder, or else taken to be central, as the paper crops them."""

    def locate(photo: Source) -> tuple[Pyramid, Points]:
        pyramid = Pyramid(read(photo).grey)
        return pyramid, finder.strongest(pyramid, MIN_FACE_PIXELS) if finder else CENTRE

    return list(ordered_map(locate, photos, lab.jobs))


def layer2(lower: LowerLayers, searches: bool = False) -> Callable[[Pyramid], Floats]:
    """As `layers` pools over a picture. Templates that all search ignore the alignment."""
    if searches:
        return lambda pyramid: lower.respond_anywhere(pyramid, CENTRE)
    return lambda pyramid: lower.respond(pyramid, lower.finder.strongest(pyramid, MIN_FACE_PIXELS))


def layer3(responses: Floats, people: People, settings: Settings) -> Callable[[Floats], Floats]:
    return fit_identities(Examples(responses, people.labels), settings)


def reading(lab: Lab, name: str) -> Settings:
    """The paper's model, "whitened" or "literal", at the lab's size."""
    size = lab.size
    settings = (
        Settings.paper()
        if name == "whitened"
        else Settings.literal(consensus=size.hashed_consensus)
    )
    return replace(
        settings, seed=lab.seed, template_faces=size.template_faces, components=size.components
    )


def paper_layer2(split: Split, name: str) -> Callable[[Pyramid], Floats]:
    """HOG's responses and then LBP's."""
    settings, finder = reading(split.lab, name), split.default.lower.finder
    searches = settings.voting == "hashed"

    def train() -> LowerLayers:
        photos = split.template_photos(settings.template_faces)
        return LowerLayers(
            finder,
            fit_templates(faces_in(split.lab, photos, None if searches else finder), settings),
        )

    return layer2(split.lab.trained(f"{split.name}-{name}", train, LowerLayers), searches)


def paper_responses(split: Split, name: str, variant: str | None) -> Floats:
    """To the split's test photos in a variant, or with None, to its training people."""
    photos = split.pairs.photos if variant else split.people.photos
    return split.lab.kept(
        f"{split.name}-{name}-{variant or 'training'}",
        lambda: seen(split.lab, photos, paper_layer2(split, name), VARIANTS[variant or "original"]),
    )


def default_signatures(
    split: Split, name: str, photos: Sequence[Source], alter: Alteration = VARIANTS["original"]
) -> Floats:
    def compute() -> Floats:
        model = split.default
        return model.identities(seen(split.lab, photos, layer2(model.lower), alter))

    return split.lab.kept(f"{split.name}-default-{name}", compute)
