import shutil
import threading

import pytest
import stand_ins
from playwright.sync_api import expect, sync_playwright
from waitress import create_server, wasyncore

from fusiform.review.app import create_app
from fusiform.review.session import Session

expect.set_options(timeout=20_000)
SHOTS = {1: 4, 2: 3, 3: 2}


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


def window_in(browser, **options):
    window = browser.new_context(
        **{"viewport": {"width": 800, "height": 560}, "reduced_motion": "reduce"} | options
    )
    window.clock.install(time=0)
    window.clock.pause_at(3600)
    return window


@pytest.fixture(scope="package")
def window(browser):
    """Its tabs serve one test after another, as a new one costs more than most tests do."""
    return window_in(browser)


@pytest.fixture
def encoder():
    return stand_ins.Encoder()


@pytest.fixture
def memory(open_memory, encoder, tmp_path):
    """Faces 1 to 4 are stranger-1, 5 to 7 are stranger-2, and 8 and 9 are stranger-3."""
    for person, shots in SHOTS.items():
        for shot in range(shots):
            stand_ins.write(tmp_path / "album" / f"{person}-{shot}.png", (person, shot))
    memory = open_memory(encoder=encoder)
    memory.scan(tmp_path / "album")
    memory.sleep()
    return memory


@pytest.fixture
def known(memory):
    return lambda: {one.person: one.faces for one in memory.people() if one.familiar}


@pytest.fixture
def session(stand_in_finder, encoder, tmp_path):
    session = Session(tmp_path / "memory.db", encoder)
    yield session
    session.close()


class Site:
    """The page's application on a server in this process, which can be stopped."""

    def __init__(self, session):
        self._sockets = {}
        application = create_app(session, "secret")
        self._server = create_server(application, self._sockets, host="127.0.0.1", port=0)
        self.url = f"http://127.0.0.1:{self._server.effective_port}/secret/"
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def stop(self):
        if self._sockets:
            self._server.task_dispatcher.shutdown()
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            self._thread.join()


@pytest.fixture
def site(session):
    site = Site(session)
    yield site
    site.stop()


class Tab:
    """A page whose clock stands still, so that it polls, and forgets a click, only when told."""

    def __init__(self, page):
        self.page, self.tiles, self.title = page, page.locator(".tile"), page.locator("h1")
        self.ticked, self.bar = page.locator(".tile[aria-selected=true]"), page.locator("#bar")
        self.dialog, self.viewer = page.locator("dialog"), page.locator("#viewer")

    def button(self, name, within="body"):
        return self.page.locator(within).get_by_role("button", name=name, exact=True)

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def name(self, text):
        self.page.keyboard.type(f"{text}\n")

    def says(self, text):
        expect(self.page.locator("#toast p")).to_contain_text(text)
        self.rests()

    def rests(self):
        expect(self.page.locator("body")).not_to_have_attribute("aria-busy", "true")
        self.page.clock.run_for(500)

    def polls_until(self, selector, text):
        self.polls_while(
            lambda: text not in " ".join(self.page.locator(selector).all_inner_texts())
        )

    def polls_while(self, is_waiting):
        for _ in range(600):
            if not is_waiting():
                return
            self.page.clock.run_for(1000)
            self.page.wait_for_timeout(50)
        pytest.fail(f"it waited in vain at: {self.page.inner_text('body')}")

    def faces(self):
        labels = self.tiles.evaluate_all("tiles => tiles.map(tile => tile.ariaLabel)")
        return [int(label.split(",")[0].split()[1]) for label in labels]


@pytest.fixture
def open_tab(browser, window, site):
    """Opens a view in a tab. No tab may raise an error, or ask another site for anything."""
    pages, spare, faults = [], list(window.pages), []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda sent: sent.url.startswith(site.url) or faults.append(sent.url),
    }

    def open_tab(view="", *, tiles=None, **options):
        own = window_in(browser, **options) if options else window
        pages.append(page := spare.pop(0) if spare and not options else own.new_page())
        for event, listener in listeners.items():
            page.on(event, listener)
        page.goto(f"{site.url}#{view}")
        tab = Tab(page)
        expect(tab.title).to_be_visible()
        if tiles:
            expect(tab.tiles).to_have_count(tiles)
        return tab

    yield open_tab
    for page in pages:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        if page is not next(iter(window.pages), None):
            page.close()
    assert not faults
