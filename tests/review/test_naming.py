"""Naming and correcting in Chromium, by someone who is quick, clumsy or out of date."""

import pytest
import stand_ins
from playwright.sync_api import expect

from fusiform.api.memory import transaction


def confirmed(memory, name):
    faces = (face for photo in memory.photos_of(name) for face in photo)
    return {face.id for face in faces if face.person == name and face.confidence == 1}


def test_typing_names_a_group_and_back_leads_somewhere(memory, known, open_tab):
    tab = open_tab(tiles=3)
    tab.press("ArrowDown")
    with transaction(memory, write=True):  # The server must wait, and the typist does not.
        tab.name("Ada")
        tab.name("Bo B")
    tab.says("Named 4 faces as Ada.")
    expect(tab.bar.get_by_role("combobox")).to_have_value("Bo B")
    tab.press("Escape", "Escape")
    tab.tiles.first.dblclick()
    expect(tab.ticked).to_have_count(3)
    odd = tab.faces()[0]
    tab.tiles.first.click()
    tab.name("Julia")  # Its "u" was once the key for undo.
    tab.says("Named 2 faces as Julia.")
    assert known() == {"Ada": 4, "Julia": 2} and odd not in confirmed(memory, "Julia")
    expect(tab.title).to_have_text("Unnamed")

    tab.tiles.first.click()
    expect(tab.ticked).to_have_count(2)
    tab.press("Escape")
    expect(tab.title).to_have_text("Unnamed")
    tab.tiles.first.get_by_text("Add a name").click()
    name = '<img src=x onerror="document.title=1">/#%'
    tab.name(name)
    tab.says(f"Named 2 faces as {name}.")
    tab.page.go_back()
    expect(tab.title).to_have_text(name)
    assert tab.page.title() == "fusiform" and "img" not in tab.page.url


def test_a_name_moves_the_face_in_focus_and_a_merge_asks(memory, known, open_tab):
    memory.name("stranger-1", "Adam")
    memory.name("stranger-2", "Emil")
    tab = open_tab("person?id=2", tiles=3)
    tab.name("Adam")
    expect(tab.bar).to_be_hidden()
    tab.press("ArrowDown")
    focused = tab.faces()[0]
    tab.page.keyboard.type("ad")
    tab.page.get_by_role("option", name="Adam").click()
    tab.says("Named 1 face as Adam")
    assert confirmed(memory, "Adam") == {1, 2, 3, 4, focused}
    assert confirmed(memory, "Emil") == {5, 6, 7} - {focused}

    tab.button("Rename").click()
    tab.name("EMIL")
    tab.says("Renamed Emil to EMIL.")
    expect(tab.title).to_have_text("EMIL")
    tab.button("Rename").click()
    tab.name("adam")
    expect(tab.dialog).to_contain_text("Merge EMIL into Adam?")
    tab.press("Enter")  # Cancel has the focus.
    tab.rests()
    assert known() == {"Adam": 5, "EMIL": 2}
    tab.button("Rename", "#bar").click()
    tab.button("Merge").click()
    tab.says("Merged EMIL into Adam.")
    expect(tab.title).to_have_text("Adam")
    tab.button("Undo", "#toast").click()
    tab.says("Undid “merge EMIL into Adam”.")
    assert known() == {"Adam": 5, "EMIL": 2}


def test_pressing_twice_acts_once(memory, known, open_tab):
    memory.name("stranger-2", "Bo")
    memory.name("stranger-1", "Ada")
    tab = open_tab("person?id=2", tiles=4)
    tab.press("ArrowDown", "Delete")
    expect(tab.bar).to_be_hidden()
    assert known() == {"Ada": 4, "Bo": 3}
    tab.press("Space", "Delete")
    tab.says("Removed 1 face from Ada.")
    tab.press("Delete")
    tab.tiles.first.locator(".tick").click()
    tab.button("Not this person").dblclick()
    expect(tab.tiles).to_have_count(2)
    tab.rests()
    assert known() == {"Bo": 3, "Ada": 2}

    tab.button("Undo", "header").dblclick()
    tab.says("Undid “remove 1 face from Ada”.")
    assert known() == {"Ada": 3, "Bo": 3}
    tab.press("Control+z")
    expect(tab.tiles).to_have_count(4)
    expect(tab.page.locator("body")).not_to_have_attribute("aria-busy", "true")
    tab.press("Control+z")  # The page is ready again, but no time has passed.
    tab.rests()
    assert known() == {"Ada": 4, "Bo": 3}
    tab.press("Control+Shift+z")
    tab.says("Redid “remove 1 face from Ada”.")
    assert known() == {"Ada": 3, "Bo": 3}


def test_forget_erases_whom_its_dialog_names_wherever_back_has_led(memory, known, open_tab):
    memory.name("stranger-1", "Ada")
    memory.name("stranger-2", "Bo")
    tab = open_tab("person?id=1", tiles=4)
    tab.follow("People")
    tab.page.get_by_role("option", name="Bo").click()
    tab.button("Forget").click()
    expect(tab.dialog).to_contain_text("Forget Bo? This erases 3 faces in 3 photos")
    tab.page.go_back()
    tab.page.go_back()
    expect(tab.title).to_have_text("Ada")
    tab.button("Forget for good").click()
    tab.says("Forgot Bo: 3 faces.")
    assert known() == {"Ada": 4}
    expect(tab.title).to_have_text("Ada")


def test_a_tab_that_is_out_of_date_is_refused_and_catches_up(memory, known, open_tab):
    memory.name("stranger-1", "Ada")
    old, new = open_tab("person?id=1", tiles=4), open_tab("person?id=1", tiles=4)
    for tab in old, new:
        tab.press("ArrowDown", "Space")
    new.name("Bo")
    new.says("Named 1 face as Bo")
    old.press("Delete")
    old.says("Nothing was done, because a face has been confirmed as Bo since this was shown.")
    expect(old.tiles).to_have_count(3)
    assert known() == {"Ada": 3, "Bo": 1}

    old.press("Control+z")
    old.says("Undid “name 1 face as Bo”.")
    new.button("Undo", "#toast").click()
    new.says("Nothing was done, because the step to undo has changed")
    assert known() == {"Ada": 4}
    memory.name("Ada", "Ada Lovelace")
    new.polls_until("h1", "Ada Lovelace")


def test_a_rejected_face_is_named_after_asking_and_a_hidden_one_comes_back(memory, known, open_tab):
    memory.name("stranger-1", "Ada")
    memory.reject(4)
    memory.sleep()
    tab = open_tab("unnamed", tiles=3)
    tab.tiles.last.get_by_text("Add a name").click()
    tab.name("ada")
    expect(tab.dialog).to_contain_text("You said before that this face is not Ada.")
    tab.button("Name", "dialog").click()
    tab.says("Named 1 face as Ada.")
    assert known() == {"Ada": 4}

    tab.press("End", "Space", "Shift+Delete")
    tab.says("Hid 2 faces.")
    assert [one.faces for one in memory.people()] == [4, 3]
    tab.follow("Set aside")
    tab.follow("Hidden · 2")
    expect(tab.tiles).to_have_count(2)
    tab.press("Control+a")
    tab.button("Bring back").click()
    tab.says("Brought back 2 faces.")
    assert [one.faces for one in memory.people()] == [4, 3, 2]


@pytest.mark.parametrize("encoder", [stand_ins.Faint()])
def test_questions_keep_their_ticks_and_are_answered_once(memory, known, open_tab):
    memory.name("stranger-1", "Ada")
    memory.name("stranger-2", "Bo")
    memory.scan([stand_ins.picture((1, shot)) for shot in (10, 11, 12)])
    memory.scan([stand_ins.picture((2, 13))])
    memory.sleep()
    assert known() == {"Ada": 4, "Bo": 3}
    tab = open_tab("questions", tiles=3)
    for name in "Ada", "Bo":
        expect(tab.title).to_have_text(f"Is this {name}?")
        tab.button("Skip").click()
    expect(tab.page.locator(".notice")).to_contain_text("You have skipped 2 questions")
    tab.button("Ask again").click()
    expect(tab.ticked).to_have_count(3)
    tab.tiles.first.click()

    memory.name("stranger-3", "Cy")
    memory.sleep()
    tab.polls_until("[data-count=people]", "3")
    tab.press("Control+z")
    tab.says("Undid")
    expect(tab.ticked).to_have_count(2)
    tab.button("Yes to 2, no to 1").dblclick()
    tab.says("Noted that 2 faces are Ada and 1 face is not Ada.")
    expect(tab.title).to_have_text("Is this Bo?")
    assert known() == {"Ada": 6, "Bo": 3}


def test_two_names_of_one_person_are_offered_for_merging(memory, known, open_tab):
    memory.name([1, 2], "Ada")
    memory.name([3, 4], "Grace")
    tab = open_tab("people", tiles=2)
    tab.follow("1 likely merge")
    tab.button("Different people").click()
    tab.says("apart.")
    expect(tab.page.locator(".notice")).to_contain_text("No questions")
    assert known() == {"Ada": 2, "Grace": 2}
    tab.press("Control+z")
    tab.says("Undid")
    tab.button("Merge as Grace").click()
    tab.button("Merge").click()
    tab.says("Merged Ada into Grace.")
    assert known() == {"Grace": 4}
