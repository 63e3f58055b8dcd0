"""Scans that the page starts, and those that run beside it, in Chromium."""

import threading

import pytest
import stand_ins
from playwright.sync_api import expect

import fusiform
from fusiform.memory import consolidation, intake
from fusiform.review import scanning


class Gated(stand_ins.Encoder):
    """Waits at the photos of person 2 and beyond until it is told to go on."""

    def __init__(self):
        super().__init__()
        self.go_on = threading.Event()

    def signatures(self, scene, alignments):
        if scene.photo.pixels[60, 50, 1] >= 10:
            self.go_on.wait(60)
        return super().signatures(scene, alignments)


@pytest.mark.parametrize("encoder", [Gated()])
def test_a_new_user_scans_stops_and_goes_on(encoder, session, open_tab, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "COMMIT_SECONDS", 0)
    monkeypatch.setenv("HOME", str(tmp_path))
    for person in 1, 2:
        for shot in range(40):
            stand_ins.write(tmp_path / "album" / f"{person}-{shot}.png", (person, shot))
    (tmp_path / "album" / "0.jpg").write_bytes(b"broken")
    tab = open_tab()
    expect(tab.title).to_have_text("Start with a folder of photos")
    tab.page.get_by_label("Folder", exact=True).fill("~/nowhere")
    tab.press("Enter")
    tab.says("There is no folder at '~/nowhere'.")
    assert not session.path.exists()

    tab.page.get_by_label("Folder", exact=True).fill("~")
    tab.button("album").click()
    expect(tab.page.get_by_text("No subfolders")).to_be_visible()
    tab.button("Scan this folder").click()
    tab.follow("Unnamed")
    tab.polls_until(".tile", "faces")
    expect(tab.page.locator("#work")).to_contain_text("of 81 photos")
    tab.button("Stop").click()
    expect(tab.button("Stop")).to_be_disabled()
    encoder.go_on.set()
    tab.follow("Add photos")
    tab.polls_until(".report", "The scan was stopped")
    with fusiform.Memory(session.path) as memory:
        assert 0 < sum(one.faces for one in memory.people()) < 80
        tab.button("Scan this folder").click()
        tab.polls_until(".report", "Found 80 faces in 80 photos")
        expect(tab.page.locator(".report")).to_contain_text("1 photo could not be read")
        assert [one.faces for one in memory.people()] == [40, 40]
    assert not session.read(consolidation.is_due)


def test_faces_that_a_scan_adds_unseen_stay_guesses(memory, session, open_tab, monkeypatch):
    monkeypatch.setattr(scanning, "QUIET_SECONDS", 3600)
    tab = open_tab("unnamed", tiles=3)
    tab.tiles.first.get_by_text("Add a name").click()
    memory.scan([stand_ins.picture((person, 9)) for person in (1, 7)])
    tab.polls_until("#work", "Photos are being added by another program: 11 faces so far")
    expect(tab.bar).to_contain_text("4 faces")
    tab.name("Ada")
    tab.says("Named 4 faces as Ada, and recognised 1 more.")
    faces = session.read(lambda store: store.browsing.standings([1, 2, 3, 4, 10]))
    assert [face.status for face in faces] == ["confirmed"] * 4 + ["guess"]

    memory.scan([stand_ins.picture((8, shot)) for shot in range(5)])
    tab.polls_until(".tile", "5 faces")
    assert session.read(consolidation.is_due)
    monkeypatch.setattr(scanning, "QUIET_SECONDS", 0)
    tab.polls_while(lambda: session.read(consolidation.is_due))
