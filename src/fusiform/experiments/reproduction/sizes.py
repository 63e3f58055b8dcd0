"""How much of everything an experiment uses."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Size:
    """The numbers of people, photos, templates and repeats in a run."""

    name: str

    # Liao et al.
    splits: tuple[tuple[int, ...], ...]
    """The LFW folds that each trained model is tested on, counted from 0."""
    pairs: int
    """From each fold, for the tables of accuracy."""
    few_pairs: int
    """From each of the last three folds, for experiments with many conditions."""
    people: int
    photos_each: int
    few_people: int
    """Layer 3 learns from these, or in experiments with many conditions, four photos of the few."""
    default_photos: int
    """What our own hierarchy learns from."""
    template_faces: int
    aligned_faces: int
    few_template_faces: int
    """The faces that give templates: to the paper's model, to our aligned one, and where there are
    many conditions."""
    whole_rows: int
    """How many of table 1's rows, from the quickest, are also run with all the templates."""
    components: int
    hashed_consensus: int
    timed_faces: int
    timed_photos: int
    timed_seconds: float
    """A setting stops being timed after this long."""
    clutter_people: int

    # Allen et al.
    hierarchy_people: int
    dimensions: int
    """The rendered people from whom the hierarchy learns, and the size of its layer 3."""
    recogniser_renders: int
    """The renders from which the latents recogniser learns."""
    young: int
    old: int
    views: int
    test_views: int
    vgg: tuple[int, int, int, int] | None
    """`young`, `old`, `views` and `test_views` for VGG-16."""
    faces: int
    sweeps: int
    crp_sweeps: int
    seeds: int
    sampler_seeds: int
    """Repeats of an experiment, and of one that runs the paper's sampler."""


DEFAULT = Size(
    name="default",
    splits=((7, 8, 9),),
    pairs=600,
    few_pairs=200,
    people=10_000,
    photos_each=12,
    few_people=120,
    default_photos=12_000,
    template_faces=10_000,
    aligned_faces=2000,
    whole_rows=2,
    few_template_faces=300,
    components=400,
    hashed_consensus=64,
    timed_faces=10_000,
    timed_photos=20,
    timed_seconds=40,
    clutter_people=400,
    hierarchy_people=3000,
    dimensions=2000,
    recogniser_renders=7200,
    young=30,
    old=80,
    views=200,
    test_views=40,
    vgg=(8, 16, 40, 10),
    faces=20,
    sweeps=100,
    crp_sweeps=20,
    seeds=50,
    sampler_seeds=4,
)
QUICK = replace(
    DEFAULT,
    name="quick",
    pairs=30,
    few_pairs=20,
    people=50,
    photos_each=4,
    few_people=20,
    default_photos=200,
    template_faces=100,
    aligned_faces=100,
    whole_rows=1,
    few_template_faces=40,
    components=64,
    hashed_consensus=16,
    timed_faces=200,
    timed_photos=2,
    clutter_people=30,
    hierarchy_people=50,
    dimensions=200,
    recogniser_renders=400,
    young=6,
    old=12,
    views=25,
    test_views=10,
    vgg=None,
    faces=3,
    sweeps=25,
    crp_sweeps=3,
    seeds=2,
    sampler_seeds=1,
)
FULL = replace(
    DEFAULT,
    name="full",
    splits=tuple((fold,) for fold in range(10)),
    few_pairs=600,
    photos_each=1000,
    few_people=400,
    aligned_faces=10_000,
    whole_rows=7,
    few_template_faces=1000,
    components=1200,
    hashed_consensus=1500,
    timed_seconds=10**6,
    views=400,
    test_views=100,
    vgg=(30, 80, 400, 100),
    crp_sweeps=100,
    sampler_seeds=50,
)
SIZES = {size.name: size for size in (QUICK, DEFAULT, FULL)}
