"""Whole photos in Chromium: filtering them, working in one, and searching by a picture."""

import stand_ins
from PIL import ExifTags, Image
from playwright.sync_api import expect

DROP = """(bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def write(path, taken, *faces, missed=False):
    pixels, exif = stand_ins.picture(*faces), Image.Exif()
    if missed:
        pixels[:, -100:, 0] = 0  # The stand-in finder looks for its mark in the red.
    exif[ExifTags.Base.DateTime] = taken
    Image.fromarray(pixels).save(path, exif=exif)
    return path


def test_photos_are_filtered_by_people_and_dates(memory, open_tab, tmp_path):
    memory.scan(write(tmp_path / "two.png", "2019:05:31 18:04:00", (1, 5), (2, 5)))
    memory.scan(write(tmp_path / "three.png", "2021:01:02 09:00:00", (1, 6), (2, 6), (3, 6)))
    for group, name in enumerate(["Ada", "Bo", "Cy"], 1):
        memory.name(f"stranger-{group}", name)
    memory.sleep()
    tab = open_tab("person?id=1&show=photos", tiles=6)
    headings, page = tab.page.locator(".heading"), tab.page
    expect(headings).to_have_text(["January 20211 photo", "May 20191 photo", "No date4 photos"])
    tab.follow("Filter")

    def choose(field, text):
        page.get_by_role("combobox", name=f"{field} someone").fill(text)
        expect(page.locator(".offers li")).to_have_count(1)
        tab.press("Enter")

    choose("With", "bo")
    expect(tab.tiles).to_have_count(2)
    choose("Without", "cy")
    expect(headings).to_have_text(["May 20191 photo"])
    tab.button("Remove Cy").click()
    expect(tab.tiles).to_have_count(2)
    page.get_by_label("From").fill("2020-01-01")
    expect(headings).to_have_text(["January 20211 photo"])
    page.get_by_label("Nobody else").check()
    expect(page.locator(".notice")).to_contain_text("No photo passes these filters")
    page.get_by_label("From").fill("")
    expect(headings).to_have_text(["May 20191 photo"])


def test_faces_are_named_corrected_hidden_and_drawn_in_a_photo(memory, known, open_tab, tmp_path):
    memory.name("stranger-1", "Ada")
    path = write(tmp_path / "x.png", "2019:05:31 18:04:00", (1, 5), (7, 0), (8, 0), missed=True)
    memory.scan(path)
    memory.sleep()
    tab = open_tab("photos")
    tab.tiles.first.click()
    viewer, names = tab.viewer, tab.viewer.locator(".faces strong")
    expect(names).to_have_text(["Ada", "Unnamed"])
    expect(viewer).to_contain_text(str(path))
    expect(viewer).to_contain_text("31 May 2019")
    viewer.locator(".box").last.click()
    tab.name("Gil")
    tab.says("Named 1 face as Gil.")
    tab.press("ArrowUp", "Delete")
    tab.says("Removed 1 face from Ada.")
    expect(names).to_have_text(["Unnamed", "Gil"])
    tab.button("Hide", "#viewer").click()
    tab.says("Hid 1 face.")

    tab.button("Add a missed face").click()
    frame = viewer.locator(".frame").bounding_box()
    for step, (x, y) in (tab.page.mouse.down, (220, 20)), (tab.page.mouse.up, (280, 100)):
        tab.page.mouse.move(
            *(frame[at] + by * frame["width"] / 300 for at, by in [("x", x), ("y", y)])
        )
        step()
    expect(viewer.get_by_role("combobox")).to_be_focused()
    tab.name("Hal")
    tab.says("Added a face as Hal.")
    expect(names).to_have_text(["Gil", "Hal"])
    ((_, drawn),) = (sorted(one, key=lambda face: face.box) for one in memory.photos_of("Hal"))
    x, y, width, height = drawn.box
    assert abs(x + width / 2 - 250) < 5 and abs(y + height / 2 - 60) < 5
    assert known() == {"Ada": 4, "Gil": 1, "Hal": 1}

    tab.press("ArrowRight")
    expect(viewer).to_contain_text("3-1.png")
    tab.page.go_back()
    expect(viewer).to_be_hidden()
    expect(tab.page.locator(".tile:focus")).to_have_attribute("aria-posinset", "2")


def test_a_dropped_picture_is_searched_for_and_not_stored(memory, open_tab, tmp_path):
    memory.name("stranger-2", "Bo")
    tab = open_tab("people", tiles=1)
    stand_ins.write(picture := tmp_path / "new.png", (1, 9), (2, 9))
    tab.page.evaluate(DROP, list(picture.read_bytes()))
    expect(tab.tiles).to_have_count(4)
    tab.follow("Face 2")
    expect(tab.title).to_have_text("This looks like Bo")
    expect(tab.tiles).to_have_count(3)
    tab.page.evaluate(DROP, list(b"not a picture"))
    expect(tab.page.locator(".notice")).to_contain_text("It cannot be read: not an image.")
    assert [one.faces for one in memory.people()] == [3, 4, 2]
