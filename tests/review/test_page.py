import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import stand_ins
from playwright.sync_api import expect

import fusiform
from fusiform import perception
from fusiform.review.app import create_app

SHOTS = {1: 4, 2: 3, 3: 2}


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.setattr(perception, "load_finder", lambda *_: stand_ins.Finder())
    for person, shots in SHOTS.items():
        for shot in range(shots):
            stand_ins.write(tmp_path / "album" / f"{person}-{shot}.png", (person, shot))
    with fusiform.Memory(tmp_path / "m.db", encoder=stand_ins.Faint()) as memory:
        memory.scan(tmp_path / "album")
        yield memory


@pytest.fixture
def page(browser, serve, memory, tmp_path):
    page, url, faults = browser.new_page(), serve(tmp_path / "m.db"), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
    page.goto(url)
    expect(page.locator(".tile")).to_have_count(3)
    yield page
    page.close()
    assert not faults


def known(memory):
    return {one.person: one.faces for one in memory.people() if one.familiar}


def press(page, *keys, then):
    for key in keys:
        page.keyboard.press(key) if len(key) == 1 or key.startswith(
            ("Arrow", "Enter", "Shift")
        ) else page.keyboard.type(key)
    expect(page.locator("header")).to_contain_text(then)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def test_naming_merging_rejecting_and_undoing_by_keyboard(page, memory):
    expect(page.locator(".tile span + span")).to_have_text(["4 faces", "3 faces", "2 faces"])
    press(page, "n", "Ada", "Enter", then="now Ada")
    press(page, " ", "ArrowRight", " ", "n", "Bo", "Enter", then="now Bo")
    assert known(memory) == {"Bo": 5, "Ada": 4}
    press(page, "2", then="People")
    expect(page.locator(".tile:focus")).to_contain_text("Bo")
    press(page, "Enter", then="Not this person")
    expect(page.locator(".tile")).to_have_count(5)
    press(page, " ", "ArrowRight", "ArrowRight", "Shift+Space", "r", then="Rejected 3 faces")
    assert known(memory) == {"Ada": 4, "Bo": 2}
    press(page, "u", then="Took back: reject")
    press(page, "s", then="Slept")
    assert known(memory) == {"Bo": 5, "Ada": 4}


def test_completing_moving_looking_and_forgetting_by_mouse(page, memory):
    memory.name("stranger-3", "Grace Hopper")
    page.locator(".tile").first.dblclick()
    expect(page.locator(".tile")).to_have_count(4)
    page.locator(".tile").nth(3).dblclick()
    expect(page.locator("#photo img")).to_have_js_property("naturalWidth", 100)
    page.locator("#photo img").click()
    page.locator(".tile").nth(0).click()
    page.locator("#name").fill("hop")
    expect(page.locator("#names option")).to_have_text(["Grace Hopper"])
    page.locator("#name").fill("grace hopper")
    page.get_by_role("button", name="Name", exact=True).click()
    expect(page.locator("#status")).to_contain_text("now grace hopper")
    assert known(memory)["Grace Hopper"] > 2
    page.goto(page.url.split("#")[0] + "#faces/stranger-2")
    expect(page.locator("h1")).to_have_text("stranger-2")
    page.locator("#forget").click()
    page.locator("#erase").click()
    expect(page.locator("#status")).to_have_text("Forgot 3 faces.")
    assert "stranger-2" not in [one.person for one in memory.people()]


def test_near_misses_that_a_scan_adds_meanwhile_are_answered(page, memory):
    memory.name("stranger-1", "Ada")
    memory.scan([stand_ins.picture((1, shot)) for shot in (10, 11, 12)])
    unnamed = 7 - known(memory)["Ada"]
    press(page, "3", then="Is this Ada?")
    expect(page.locator("[aria-selected=true]")).to_have_count(unnamed)
    press(page, " ", "y", then="for Ada")
    expect(page.locator("#empty")).to_be_visible()
    assert known(memory) == {"Ada": 6}


def test_names_stay_text(page, memory):
    name = '<img src=x onerror="document.title=1">/#%'
    press(page, "n", name, "Enter", then=f"now {name}")
    press(page, "2", then="People")
    page.locator(".tile").dblclick()
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator(".tile")).to_have_count(4)
    assert page.title() == "fusiform review" and known(memory) == {name: 4}


def test_only_whoever_has_the_address_gets_in(serve, memory, tmp_path):
    url = urlsplit(serve(tmp_path / "m.db"))

    def status(method, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", url.port)
        body = json.dumps({"who": "stranger-1"}) if method == "POST" else None
        connection.request(method, path, body, {"Content-Type": "application/json"} | headers)
        return connection.getresponse().status

    forget = f"{url.path}api/forget"
    assert status("GET", f"{url.path}face/1") == 200
    assert [
        status("GET", path) for path in ("/", "/face/1", "/x/face/1", f"{url.path}../app.py")
    ] == [404] * 4
    assert status("GET", f"{url.path}face/1", Host="other.example") == 400
    assert status("POST", forget, Origin="http://127.0.0.1:1") == 403
    assert status("POST", forget, **{"Content-Type": "text/plain"}) == 415
    assert status("GET", forget) == 404
    assert len(memory.people()) == 3
    listening = [line.split()[1] for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert f"0100007F:{url.port:04X}" in listening and f"00000000:{url.port:04X}" not in listening


def test_a_listed_path_that_now_holds_another_file_is_not_served(memory, tmp_path):
    client = create_app(tmp_path / "m.db", "s").test_client()
    assert client.get("/s/photo/1").mimetype == "image/jpeg"
    (tmp_path / "album" / "1-0.png").unlink()
    (tmp_path / "album" / "1-0.png").symlink_to(stand_ins.write(tmp_path / "private.png", (9, 9)))
    assert "moved or changed" in client.get("/s/photo/1").json["error"]


@pytest.mark.parametrize(
    ("verb", "body"),
    [
        ("name", {"who": [[1]], "name": "x"}),
        ("name", {"who": [10**30], "name": "x"}),
        ("name", {"who": [1], "name": "\ud800"}),
        ("reject", {"faces": []}),
        ("answer", {"who": "stranger-1", "yes": [1], "no": []}),
        ("faces", {"who": "nobody", "offset": 0}),
        ("groups", []),
    ],
)
def test_a_bad_request_gets_a_reason(memory, tmp_path, verb, body):
    reply = create_app(tmp_path / "m.db", "s").test_client().post(f"/s/api/{verb}", json=body)
    assert reply.status_code == 400 and reply.json["error"]
