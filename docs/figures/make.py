"""Redraw review.png and fit.jpg from rendered people: python docs/figures/make.py"""

import shutil
import tempfile
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import fusiform
from fusiform.experiments.demo.scenes import Cast
from fusiform.review.server import Server

HERE = Path(__file__).parent
cast = Cast(fusiform.load_face_model(), people=14, seed=3)

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    path = Path(scratch, "memory.db")
    with fusiform.Memory(path) as memory:
        memory.enroll("Ada", [cast.snapshot([0])[0] for _ in range(3)])
        memory.scan(cast.snapshot([person])[0] for person in range(14) for _ in range(6))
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

fit = fusiform.fit(cast.snapshot([5])[0])
top, bottom = fit.draw(), fit.draw_spread()
sheet = Image.new("RGB", (top.width, top.height + bottom.height))
sheet.paste(top)
sheet.paste(bottom, (0, top.height))
sheet.save(HERE / "fit.jpg", quality=88)
