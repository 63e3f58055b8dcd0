"""Redraw review.png and fit.jpg from rendered people: python docs/figures/make.py"""

import shutil
import tempfile
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import fusiform
from fusiform.experiments.demo.rendered_people import VIEWS
from fusiform.experiments.rendered_hierarchy import rendered_hierarchy
from fusiform.face3d.render.synthetic_people import SyntheticPeople
from fusiform.review.server import Server

HERE = Path(__file__).parent
synthetic = SyntheticPeople(fusiform.load_face_model(), seed=3, ranges=VIEWS)

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    path = Path(scratch, "memory.db")
    with fusiform.Memory(path, encoder=rendered_hierarchy()) as memory:
        memory.enroll("Ada", [synthetic.portrait(0, shot).pixels for shot in range(3)])
        memory.scan(
            synthetic.portrait(person, 3 + shot).pixels for person in range(14) for shot in range(6)
        )
        memory.sleep()
    server = Server(path)
    threading.Thread(target=server.run, daemon=True).start()
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1080, "height": 590})
    page.goto(f"{server.url}#unnamed")
    page.locator(".add-name").nth(1).click()
    page.keyboard.type("Grace")
    page.wait_for_load_state("networkidle")
    page.screenshot(path=HERE / "review.png")
    Image.open(HERE / "review.png").quantize(256).save(HERE / "review.png", optimize=True)

fit = fusiform.fit(synthetic.portrait(5, 1).pixels)
top, bottom = fit.draw(), fit.draw_spread()
sheet = Image.new("RGB", (top.width, top.height + bottom.height))
sheet.paste(top)
sheet.paste(bottom, (0, top.height))
sheet.save(HERE / "fit.jpg", quality=88)
