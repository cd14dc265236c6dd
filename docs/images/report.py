"""Makes report.png, the top of a real report. Needs the `dev` extra and Chromium."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import lsvee_checked as lsvee
from lsvee_checked.reports.html import run_to_html

WIDTH = 1180

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    file = Path(folder, "report.html")
    run_to_html(lsvee.builtin("lock", H=4, K=3, N=32), file, schedule="adaptive")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 1200})
    page.goto(file.as_uri())
    height = page.locator("#tree").bounding_box()["y"] - 12
    picture = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height}, full_page=True)

Image.open(io.BytesIO(picture)).convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(
    Path(__file__).with_suffix(".png"), optimize=True
)
