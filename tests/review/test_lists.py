"""Long lists, small windows, and a server that has gone, in Chromium."""

import stand_ins
from playwright.sync_api import expect

IS_UNCOVERED = """tile => {
    const {left, right, top, bottom} = tile.getBoundingClientRect();
    const shown = (y) => document.elementFromPoint((left + right) / 2, y);
    return tile.contains(shown(top + 2)) && tile.contains(shown(bottom - 2));
}"""
CONTRAST = """input => {
    const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
        .map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, level, at) => sum + level * [0.2126, 0.7152, 0.0722][at], 0.05);
    return luminance(getComputedStyle(input, "::placeholder").color)
        / luminance(getComputedStyle(input).backgroundColor);
}"""


def top(tab):
    return tab.page.locator("main").evaluate("main => main.scrollTop")


def test_a_long_list_keeps_its_place_and_is_selected_whole(memory, known, open_tab):
    pictures = [stand_ins.picture((4, at % 50)) for at in range(142)]
    for at, picture in enumerate(pictures):
        picture[0, 0, 0] = at
    memory.scan(pictures + [stand_ins.picture((person, 0)) for person in range(5, 45)])
    memory.sleep()
    tab = open_tab("unnamed")
    focused = tab.page.locator(".tile:focus")
    expect(tab.tiles.first).to_have_attribute("aria-setsize", "44")
    tab.press("ArrowDown", *["PageDown"] * 4)
    place, position = top(tab), focused.get_attribute("aria-posinset")
    assert place > 600
    tab.press("Enter")
    expect(tab.ticked).to_have_count(1)
    tab.press("Escape")
    expect(focused).to_have_attribute("aria-posinset", position)
    tab.name("Zoë")
    tab.says("Named 1 face as Zoë.")
    expect(focused).to_have_attribute("aria-posinset", position)
    assert top(tab) == place

    tab.press("Home", "Enter")
    expect(tab.bar).to_contain_text("142 faces")
    tab.button("None").click()
    tab.button("All").click()
    assert tab.tiles.count() < 100
    tab.name("Dee")
    tab.says("Named 142 faces as Dee.")

    tab.follow("People")
    tab.page.get_by_role("option", name="Dee").locator(".tick").click()
    search = tab.page.get_by_label("Find someone")
    search.press_sequentially("nobody")
    expect(tab.page.locator(".notice")).to_contain_text("Nobody is called “nobody”")
    search.fill("zoe")
    tab.page.get_by_role("option", name="Zoë").click()
    expect(tab.bar).to_contain_text("2 people")

    search.fill("dee")
    search.press("Enter")
    expect(tab.title).to_have_text("Dee")
    tab.press("ArrowDown", *["PageDown"] * 3)
    place = top(tab)
    tab.press("Space", "Delete")
    tab.says("Removed 1 face from Dee.")
    assert top(tab) == place > 600 and known() == {"Dee": 141, "Zoë": 1}


def test_a_small_dark_window_is_readable_and_works_by_touch(memory, known, open_tab):
    memory.scan([stand_ins.picture((1, shot)) for shot in range(4, 30)])
    memory.name("stranger-1", "W" * 200)
    memory.sleep()
    window = {"viewport": {"width": 390, "height": 700}, "color_scheme": "dark", "has_touch": True}
    tab = open_tab("people", tiles=1, **window)
    overflows = "() => [...document.querySelectorAll('html, header, main, #bar, aside')]"
    overflows += ".filter((part) => part.scrollWidth > part.clientWidth).length"
    assert tab.page.get_by_label("Find someone").evaluate(CONTRAST) > 4.5
    tab.tiles.first.tap()
    expect(tab.title).to_have_text("W" * 200)
    tab.tiles.first.locator(".tick").tap()
    for key in "End", "PageUp", "PageUp", "ArrowUp", "ArrowDown":
        tab.press(key)
        assert tab.page.locator(".tile:focus").evaluate(IS_UNCOVERED)
    assert not tab.page.evaluate(overflows)
    tab.page.locator(".tile:focus .zoom").tap()
    expect(tab.viewer).to_contain_text("Confirmed")
    assert not tab.page.evaluate(overflows)
    tab.button("Not this person", "#viewer").tap()
    tab.says("Removed 1 face")
    assert known() == {"W" * 200: 29}


def test_a_missing_file_and_a_stopped_server_are_told_apart(memory, site, open_tab, tmp_path):
    memory.name("stranger-1", "Ada")
    for file in (tmp_path / "album").iterdir():
        file.unlink()
    tab = open_tab("person?id=1", tiles=4)
    tab.tiles.first.click()
    expect(tab.viewer).to_contain_text("The file has been moved or deleted")
    site.stop()
    tab.press("ArrowRight")
    expect(tab.viewer).to_contain_text("seems to have stopped")
    tab.press("Escape")
    tab.polls_until("#offline", "seems to have stopped")
    tab.press("Space", "Delete")
    tab.says("seems to have stopped")
    expect(tab.tiles).to_have_count(4)
    tab.follow("Unnamed")
    expect(tab.page.locator(".notice")).to_contain_text("seems to have stopped")
