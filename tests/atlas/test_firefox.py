"""The main moves in Firefox, over WebDriver BiDi: Playwright needs a build of its own."""

import json
import re
import shutil
import subprocess

import pytest
from awkward import read_sheet
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="These tests need Firefox on the PATH")

HELPERS = """
const one = (selector) => document.querySelector(selector);
const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 20)); };
const enter = (field, value) =>
    Object.assign(one(field), {value}).dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
await until(() => one("body[data-ready]"));
"""


@pytest.fixture(scope="module")
def run(ccg, sample, tmp_path_factory):
    """Load the page in a new tab, run a script in it, and give what that returns."""
    page = tmp_path_factory.mktemp("firefox") / "map.html"
    ccg("map", sample / "model.npz", sample / "corpus.npz", "--color", "course", "-o", page)
    command = [FIREFOX, "--headless", "--profile", page.parent, "--remote-debugging-port", "0"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8")
    try:
        address = next(
            found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
        )
        with connect(f"{address}/session", proxy=None) as socket:

            def send(method, **parameters):
                socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
                return json.loads(socket.recv(timeout=30))["result"]

            def in_page(script):
                tab = send("browsingContext.create", type="tab")["context"]
                send("browsingContext.navigate", context=tab, url=page.as_uri(), wait="complete")
                whole = f"(async () => {{ {HELPERS} {script} }})().then(JSON.stringify)"
                done = send(
                    "script.evaluate", expression=whole, target={"context": tab}, awaitPromise=True
                )
                assert done["type"] == "success", done
                return json.loads(done["result"]["value"])

            send("session.new", capabilities={})
            yield in_page
    finally:
        process.terminate()
        process.communicate()


def test_a_filter_is_counted_and_back_undoes_it(run, sample_csv):
    courses = [row["course"] for row in read_sheet(sample_csv)]
    shown = run("""one("#groups button").click();
        const text = one("#in-play").textContent;
        history.back();
        await until(() => !one(".filter"));
        return text;""")
    assert shown == f"{courses.count('main')} of {len(courses)} documents"


def test_a_phrase_is_found(run, sample_csv):
    count = sum("olive oil" in row["text"].lower() for row in read_sheet(sample_csv))
    shown = run("""enter("#query", '"olive oil"');
        await until(() => one(".island"));
        return one(".toolbar h3").textContent;""")
    assert shown == f"{count} documents"


def test_a_name_survives_a_reload_and_is_drawn(run):
    run("""one(".topic").click(); enter(".editor input", "Mine"); return true;""")
    assert "Mine" in run("return ccg.scene.labels.pins.map((it) => it.pin.title);")
