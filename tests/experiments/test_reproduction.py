import hashlib
import json
import tarfile
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from people import write_folders

import fusiform
from fusiform.errors import DataError
from fusiform.experiments.allen import stimuli
from fusiform.experiments.allen.clustering import _right
from fusiform.experiments.reproduction import EXPERIMENTS, context, lfw
from fusiform.experiments.reproduction.context import Context
from fusiform.experiments.reproduction.matching import accuracies
from fusiform.experiments.reproduction.sizes import QUICK

TINY = replace(
    QUICK,
    name="tiny",
    pairs=6,
    few_pairs=6,
    few_people=6,
    template_faces=12,
    aligned_faces=12,
    few_template_faces=8,
    components=16,
    timed_faces=10,
    timed_photos=1,
    clutter_people=10,
    hierarchy_people=24,
    dimensions=64,
    young=6,
    old=6,
    views=6,
    test_views=3,
    faces=1,
    sweeps=5,
    crp_sweeps=1,
    seeds=1,
)


@pytest.fixture(scope="module")
def invented_lfw(tmp_path_factory):
    """LFW's layout, with invented people: eight for each tested fold, and twelve spare."""
    data = tmp_path_factory.mktemp("data")
    names = sorted(path.name for path in write_folders(data / "lfw", range(36), shots=5).iterdir())
    lines = ["10\t3"]
    for fold in range(10):
        own = names[8 * (fold - 7) :][:8] if fold >= 7 else names[24 + fold :][:5]
        lines += [f"{name}\t1\t2" for name in own[:3]]
        lines += [f"{own[at]}\t3\t{own[-1 - at % 2]}\t4" for at in range(3)]
    (data / "lfw-protocol").mkdir()
    (data / "lfw-protocol" / "pairs.txt").write_text("\n".join(lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FUSIFORM_DATA", str(data))
        yield data


@pytest.fixture(scope="module")
def results(invented_lfw, tmp_path_factory):
    out = tmp_path_factory.mktemp("papers")
    return out, {result.name: result for result in fusiform.reproduce(out, size=TINY)}


def test_every_experiment_writes_its_rows_its_figure_and_its_section(results):
    out, page = results[0], (results[0] / "report.html").read_text()
    for name in EXPERIMENTS:
        record = json.loads((out / f"{name}.json").read_text(), parse_constant=pytest.fail)
        assert record["size"] == "tiny" and f"<h2>{name}:" in page
        assert all({"what", "paper", "ours", "n"} <= set(row) for row in record["results"])
        assert all(row["ours"] is not None and row["n"] > 0 for row in record["results"])
    assert page.count("<img") == len(EXPERIMENTS)


def test_the_clear_effects_show_even_at_a_tiny_size(results):
    rows = {row.what: row for result in results[1].values() for row in result.rows}
    assert rows["AUC, templates of 80 px"].ours > rows["AUC, templates of 8 px"].ours
    starts = (
        rows[f"{start} start, familiar: log-likelihood after 5 sweeps"].ours
        for start in ("Memory", "Random")
    )
    assert next(starts) > next(starts)
    assert rows["Side views that join the right one"].default > 80


def test_a_second_run_comes_from_the_cache_and_keeps_the_rest_of_the_report(results, monkeypatch):
    monkeypatch.setattr(stimuli, "observe", pytest.fail)
    assert fusiform.reproduce(results[0], ["clustering"], size=TINY) == [results[1]["clustering"]]
    assert "<h2>jitter:" in (results[0] / "report.html").read_text()


def test_transfer_takes_any_second_data_set(results, invented_lfw, people_folder, tmp_path):
    with pytest.raises(DataError, match="needs 18 people"):
        fusiform.reproduce(tmp_path, ["transfer"], size=TINY, second=people_folder)
    second = write_folders(tmp_path / "SUFR-W", range(100, 118), shots=2)
    (result,) = fusiform.reproduce(tmp_path, ["transfer"], size=TINY, second=second)
    assert result.rows[2].what == "LFW, LFW: on SUFR-W" and "stand in" not in result.method


def test_no_tested_person_is_trained_on(invented_lfw):
    split = lfw.split(Context(TINY))
    tested = {photo.split("/")[-2] for photo in split.pairs.photos}
    taught = {photo.split("/")[-2] for photo in [*split.people.photos, *split.template_photos(999)]}
    assert tested and taught and not tested & taught


def test_a_folds_threshold_comes_from_the_other_folds():
    scores, same = np.array([[0, 1], [0, 1], [2, 3.0]]), np.array([[False, True]] * 3)
    assert accuracies(scores, same)[2] == 0.5


def test_joining_a_cluster_that_someone_else_opened_is_wrong():
    people = [*range(6), *range(6)]
    assert _right([0, 0, 1, 2, 3, 4, 0, 0, 1, 5, 4, 4], people).tolist() == [
        1,
        0,
        1,
        1,
        1,
        1,
        1,
        0,
        1,
        0,
        0,
        1,
    ]


def test_lfw_downloads_itself_only_if_its_checksum_matches(
    publisher, people_folder, tmp_path, monkeypatch
):
    folder, url = publisher
    with tarfile.open(folder / "lfw", "w:gz") as archive:
        archive.add(people_folder, "lfw")
    monkeypatch.delenv("FUSIFORM_DATA", raising=False)
    monkeypatch.setenv("FUSIFORM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(lfw, "MIRROR", url)
    monkeypatch.setattr(lfw, "ARCHIVE", ("lfw", "0" * 64))
    with pytest.raises(DataError, match="cannot download"):
        lfw.photo_folder()
    assert not list((tmp_path / "cache").iterdir())
    monkeypatch.setattr(
        lfw, "ARCHIVE", ("lfw", hashlib.sha256((folder / "lfw").read_bytes()).hexdigest())
    )
    assert len(list(lfw.photo_folder().iterdir())) == 16


def test_a_cached_result_does_not_outlive_a_change_of_code(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.setattr(context, "PACKAGE", tmp_path)
    monkeypatch.setattr(context, "_package_digest", context._package_digest.__wrapped__)
    kept = []
    for run, code in enumerate(["x = 1", "x = 1", "x = 2"]):
        (tmp_path / "code.py").write_text(code)
        kept.append(Context(TINY).cached_array("probe", partial(np.array, run)).item())
    assert kept == [0, 0, 2]
