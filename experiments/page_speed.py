"""Time a map in headless Chromium: python experiments/page_speed.py MAP.html WORD"""

import csv
import os
import shutil
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

# One pointer move for each frame, as a steady drag gives. Playwright's own mouse is too slow.
DRAG = """async () => {
    const map = document.getElementById("map");
    map.setPointerCapture = () => {};
    const send = (type, step) => map.dispatchEvent(
        new PointerEvent(type, {clientX: 900 - 8 * step, clientY: 400 - 3 * step}));
    send("pointerdown", 0);
    const start = await new Promise(requestAnimationFrame);
    let end;
    for (let step = 1; step <= 120; step++) {
        send("pointermove", step);
        end = await new Promise(requestAnimationFrame);
    }
    send("pointercancel", 0);
    return 120_000 / (end - start);
}"""

# From the click until the frame after the one that shows it.
FILTER = """async () => {
    const start = performance.now();
    document.querySelector("#groups button").click();
    for (const _ of "ab") await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


BRUSH = """async () => {
    const strip = document.getElementById("timeline");
    strip.setPointerCapture = strip.hasPointerCapture = () => true;
    const { left, width } = strip.getBoundingClientRect();
    const send = (type, part) =>
        strip.dispatchEvent(new PointerEvent(type, {clientX: left + part * width}));
    send("pointerdown", 0.3);
    const start = performance.now();
    send("pointerup", 0.8);
    for (const _ of "ab") await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def measure(page, path, word):
    page.goto(path.resolve().as_uri())
    page.wait_for_selector("body[data-ready]")
    loaded = page.evaluate("performance.now()")
    drawn = page.evaluate("performance.getEntriesByName('map drawn')[0].startTime")
    yield "size, MB", path.stat().st_size / 1e6
    yield "map drawn, s", drawn / 1000
    yield "documents loaded, s", loaded / 1000
    yield "panning, frames a second", page.evaluate(DRAG)

    if page.locator("#color option").count() > 1:
        page.select_option("#color", index=1)
        page.wait_for_timeout(500)
        yield "filter, ms", page.evaluate(FILTER)
        yield "filter off, ms", page.evaluate(FILTER)

    if page.locator("#time").is_visible():
        yield "brush, ms", page.evaluate(BRUSH)
        yield "brush off, ms", page.evaluate(BRUSH)

    page.fill("#query", word)
    start = time.perf_counter()
    page.press("#query", "Enter")
    page.wait_for_selector(".island")
    yield "search, s", time.perf_counter() - start

    page.evaluate("location.hash = '#select=all'")
    page.wait_for_selector("h2 >> text=All documents")
    start = time.perf_counter()
    with page.expect_download() as download:
        page.click("text=Download CSV")
    saved = download.value.path()
    yield "download of all, s", time.perf_counter() - start
    csv.field_size_limit(sys.maxsize)
    with open(saved, newline="", encoding="utf-8-sig") as stream:
        yield "rows downloaded", sum(1 for _ in csv.DictReader(stream))


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS, chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        for name, value in measure(page, Path(sys.argv[1]), sys.argv[2]):
            print(f"{name}\t{round(value, 1)}")
