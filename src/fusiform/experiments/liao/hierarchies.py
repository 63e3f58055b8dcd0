"""Liao et al.'s model and ours, built from the product's parts and run over lists of photos."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusiform.arrays import Bytes, Floats, Points
from fusiform.experiments.evaluation.variants import VARIANTS, Alteration
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.lfw import Split
from fusiform.experiments.reproduction.matching import People
from fusiform.geometry.pyramid import Pyramid
from fusiform.hierarchy.consensus.finder import Finder
from fusiform.hierarchy.model import LowerLayers
from fusiform.hierarchy.settings import Settings
from fusiform.hierarchy.training.identities import Examples, fit_identities
from fusiform.hierarchy.training.templates import Faces, fit_templates
from fusiform.io.photos import Source, read
from fusiform.io.resolution import COARSE
from fusiform.parallel import ordered_map

CENTRE = np.array([125 + 125j, 96])
"""Where LFW's faces roughly are."""


def map_photos(
    context: Context,
    photos: Sequence[Source],
    respond: Callable[[Pyramid], NDArray[Any]],
    alter: Alteration = VARIANTS["original"],
) -> NDArray[Any]:
    """Return a row for each of `photos`: the function's value on its pyramid, after `alter`.

    A photo's alteration is drawn by its place in the list.
    """

    def one(index: int) -> NDArray[Any]:
        grey: Bytes = alter(read(photos[index]).grey, context.rng("alteration", index))
        return respond(Pyramid(np.ascontiguousarray(grey)))

    return context.map(one, range(len(photos)))


def faces_in(context: Context, photos: Sequence[Source], finder: Finder | None = None) -> Faces:
    """Return each photo's pyramid and face, located by `finder` or else taken to be central."""

    def locate(photo: Source) -> tuple[Pyramid, Points]:
        pyramid = Pyramid(read(photo).grey)
        return pyramid, finder.strongest(pyramid, COARSE.pixels) if finder else CENTRE

    return list(ordered_map(locate, photos, context.jobs))


def layer2(lower: LowerLayers, searches: bool = False) -> Callable[[Pyramid], Floats]:
    """Return a function from a picture to the response of `lower`, as `layers` pools it.

    If every template `searches` the whole picture, the finder is not run.
    """
    if searches:
        return lambda pyramid: lower.respond_anywhere(pyramid, CENTRE)
    return lambda pyramid: lower.respond(pyramid, lower.finder.strongest(pyramid, COARSE.pixels))


def layer3(responses: Floats, people: People, settings: Settings) -> Callable[[Floats], Floats]:
    """Return a layer 3, learned with `settings` from layer 2's `responses` to `people`."""
    return fit_identities(Examples(responses, people.labels), settings)


def paper_settings(context: Context, name: str) -> Settings:
    """Return the settings of the "paper" model, or of our "aligned" variant, at the run's size."""
    size = context.size
    settings = (
        Settings.paper(consensus=size.hashed_consensus, template_faces=size.template_faces)
        if name == "paper"
        else Settings.aligned(template_faces=size.aligned_faces)
    )
    return replace(settings, seed=context.seed, components=size.components)


def paper_layer2(split: Split, name: str) -> Callable[[Pyramid], Floats]:
    """Return the `layer2` of the paper's model by `name`: HOG's responses and then LBP's."""
    settings, finder = paper_settings(split.context, name), split.default.lower.finder
    searches = settings.voting == "hashed"

    def train() -> LowerLayers:
        photos = split.template_photos(settings.template_faces)
        return LowerLayers(
            finder,
            fit_templates(faces_in(split.context, photos, None if searches else finder), settings),
        )

    return layer2(split.context.cached_model(f"{split.name}-{name}", train, LowerLayers), searches)


def paper_responses(split: Split, name: str, variant: str | None) -> Floats:
    """Return `paper_layer2` of the test photos in a `variant`, or with None, the training ones."""
    photos = split.pairs.photos if variant else split.people.photos
    return split.context.cached_array(
        f"{split.name}-{name}-{variant or 'training'}",
        lambda: map_photos(
            split.context, photos, paper_layer2(split, name), VARIANTS[variant or "original"]
        ),
    )


def default_signatures(
    split: Split, name: str, photos: Sequence[Source], alter: Alteration = VARIANTS["original"]
) -> Floats:
    """Return our own hierarchy's signatures of `photos` after `alter`, cached under `name`."""

    def compute() -> Floats:
        model = split.default
        return model.identities(map_photos(split.context, photos, layer2(model.lower), alter))

    return split.context.cached_array(f"{split.name}-default-{name}", compute)
