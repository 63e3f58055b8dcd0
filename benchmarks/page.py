"""The review page's CPU time on 100,000 generated faces, in the server and in Chromium.

Half of the 5,000 people are named. Every face has a photo of its own, and all share one thumbnail.

    python -m benchmarks.page [--cache FILE]
"""

import argparse
import io
import shutil
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import fusiform
from benchmarks import scale
from fusiform.api.memory import transaction
from fusiform.memory.moments import STILL
from fusiform.memory.store.photos import File
from fusiform.review.server import Server


def fill(path):
    scale.fill(path, named=scale.PEOPLE // 2)
    noise = np.random.default_rng(0).integers(0, 255, (16, 16, 3), np.uint8)
    Image.fromarray(noise).resize((128, 128)).save(jpeg := io.BytesIO(), "JPEG")
    with fusiform.Memory(path) as memory:
        with transaction(memory, write=True) as state:
            for number in range(1, scale.PEOPLE * scale.PHOTOS + 1):
                state.store.faces.move(number, scale.DETECTION, jpeg.getvalue(), STILL)
                state.store.photos.link(File(f"/nowhere/{number}.jpg", ""), number)
        memory.sleep()


def measure(page):
    inspector = page.context.new_cdp_session(page)
    inspector.send("Performance.enable")

    def clocks():
        metrics = inspector.send("Performance.getMetrics")["metrics"]
        (browser,) = (metric["value"] for metric in metrics if metric["name"] == "ThreadTime")
        return np.array([time.process_time() - time.thread_time(), browser])

    def timed(what, act, selector, text):
        start = clocks()
        act()
        expect(page.locator(selector).first).to_contain_text(text, timeout=300_000)
        page.wait_for_function("() => [...document.images].every((image) => image.complete)")
        print("{}: server {:.0f} ms, browser {:.0f} ms".format(what, *1000 * (clocks() - start)))

    def follow(name):
        return page.get_by_role("link", name=name).first.click

    def press(*keys):
        return lambda: [page.keyboard.press(key) for key in keys]

    timed("Open Unnamed", follow("Unnamed"), ".tile", "20 faces")
    timed("Go to its end", press("ArrowDown", "End"), ".tile:focus", "face")
    timed("Name a first group", press("Home", "A", "Enter"), "#toast", "as A")
    timed("Name another", press("B", "Enter"), "#toast", "as B")
    timed("Undo", press("Control+z"), "#toast", "Undid")
    timed("Open Photos", follow("Photos"), ".view-header", "100,000 photos")
    timed("Open People", follow("People"), ".tile", "photos")
    timed("Open a person", page.locator(".tile").first.click, ".heading", "faces")
    timed("Open Questions", follow("Questions"), ".notice, #bar:not([hidden])", "o")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="keeps the generated memory for next time")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        filled = parser.parse_args().cache or Path(scratch, "filled.db")
        if not filled.exists():
            fill(filled)
        server = Server(Path(shutil.copy(filled, f"{scratch}/memory.db")))
        threading.Thread(target=server.run, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{server.url}#search")
        expect(page.locator("h1")).to_be_visible(timeout=60_000)
        measure(page)


if __name__ == "__main__":
    main()
