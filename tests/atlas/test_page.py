import random
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from awkward import COLUMN, NASTY, fit_sheet, has_formula, read_sheet
from driving import downloaded, drag, settle
from written import SPLIT_TEXTS, TEXT_PARTS

import ccgtool
from ccgtool.atlas import contents
from ccgtool.atlas.page import make_map
from ccgtool.counting.tokenizer import Tokenizer
from ccgtool.data.files import load
from ccgtool.grid.placing import explain, main_windows
from ccgtool.tasks.search import search
from ccgtool.tasks.search.query import parse_query

ISLANDS = """ccg.currentSearch().islands.map(({rows, share, words}) =>
    [rows.map((row) => ccg.loaded().ids[row]), share, words])"""
# Measured afresh, so that the test does not take the layout's word for the sizes.
BOXES = """() => {
    const pen = document.querySelector("canvas").getContext("2d");
    const family = pen.font.split("px ")[1];
    const words = ccg.scene.labels.words.map(({text, x, y, size, offer}) => {
        pen.font = `${offer.bold ? 700 : 400} ${size}px ${family}`;
        return {text, x, y, width: pen.measureText(text).width, height: 1.2 * size};
    });
    return [...words, ...ccg.scene.labels.pins];
}"""


@pytest.fixture(scope="module")
def recipes(sample):
    return load(sample / "model.npz"), load(sample / "corpus.npz")


@pytest.fixture(scope="module")
def recipe_map(recipes, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "map.html"
    make_map(*recipes).save(path)
    return path


def labels(page):
    settle(page)
    return page.evaluate(BOXES)


def type_query(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")
    page.wait_for_selector("h2:has-text('lights')")


def test_zooming_reveals_words_and_labels_never_overlap(visit, recipe_map):
    page, seen = visit(recipe_map), []
    for keys in ([], ["+"], ["ArrowLeft"] * 3, ["+", "+"], ["ArrowUp"] * 3, ["+", "-", "-"]):
        for key in keys:
            page.keyboard.press(key)
            settle(page)
        boxes = labels(page)
        seen.append({box.get("text") for box in boxes})
        assert 20 < sum("text" in box for box in boxes) <= 500
        for a, b in combinations(boxes, 2):
            apart = 2 * abs(a["x"] - b["x"]) >= a["width"] + b["width"]
            assert apart or 2 * abs(a["y"] - b["y"]) >= a["height"] + b["height"], (a, b)
    assert len(seen[3] - seen[0]) > 10


def test_the_torus_wraps(visit, recipe_map, recipes):
    height, width = recipes[0].torus.grid
    views = ["#view=0,0,2", f"#view={width},{-height},2"]
    here, there = (labels(visit(recipe_map, view)) for view in views)
    assert here == there
    assert len({(box["x"] > 432, box["y"] > 380) for box in here}) == 4


def test_the_mouse_pans_and_zooms_and_the_address_keeps_the_view(visit, recipe_map):
    page = visit(recipe_map, "#view=5,5,1&q=fry")
    drag(page, (800, 400), (700, 400))
    assert page.evaluate("ccg.view.x > 5 && ccg.view.y == 5")
    page.mouse.wheel(0, -350)
    page.wait_for_url("**view=*,2&q=fry")
    again = visit(recipe_map, "#" + page.url.split("#")[1])
    assert again.evaluate("ccg.view") == pytest.approx(page.evaluate("ccg.view"), abs=0.01)
    assert again.input_value("#query") == "fry"


def test_a_phone_can_pinch_and_tap(visit, recipe_map):
    page = visit(recipe_map, width=380, height=740, has_touch=True, color_scheme="dark")
    names = (box for box in labels(page) if "pin" in box)
    name = min(names, key=lambda box: abs(box["x"] - 190) + abs(box["y"] - 190))
    page.tap("#map", position={"x": name["x"], "y": name["y"]})
    assert "Topic" in page.inner_text(".kicker")
    session = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 30), ("touchMove", 60), ("touchMove", 90)]:
        points = [{"x": 190 + side * reach, "y": 280, "id": side + 1} for side in (-1, 1)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    settle(page)
    assert page.evaluate("ccg.view.zoom") == pytest.approx(3)
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    assert page.get_attribute("html", "data-theme") == "dark"


@pytest.mark.parametrize(
    ("making", "fitting"),
    [
        ([], []),
        (["--stem", "en", "--phrases"], ["--grid", "19x13", "--window", "4x3", "--kind", "cg"]),
        (["--max-df", "0.15"], ["--grid", "5x4", "--window", "1x1"]),
    ],
)
def test_the_page_finds_the_islands_that_the_command_does(
    ccg, visit, sample_csv, tmp_path, making, fitting
):
    paths = tmp_path / "model.npz", tmp_path / "corpus.npz"
    ccg("vectorize", sample_csv, *making, "-o", paths[1])
    ccg("fit", paths[1], *fitting, "-o", paths[0])
    ccg("map", *paths, "-o", tmp_path / "map.html")
    page, (model, corpus) = visit(tmp_path / "map.html"), map(load, paths)
    for query in [
        "Soy",
        *(word for word in ("fry", "oil") if word in model.vocabulary),
        "the lime",
        "soy sauce",
        '"soy sauce" -ginger',
        "wok stir-fry",
        "ginger oil",
        *model.vocabulary.words[::400],
    ]:
        type_query(page, query)
        shown, expected = page.evaluate(ISLANDS), search(model, corpus, query).islands
        assert [island[0] for island in shown] == [island.ids for island in expected], query
        assert [island[1] for island in shown] == pytest.approx([it.share for it in expected])
        assert [island[2][:5] for island in shown] == [it.words[:5] for it in expected], query


def test_the_page_reads_any_script_as_the_tokenizer_does(ccg, visit, tmp_path):
    lines = [
        "考研英语阅读",
        "英国足球",
        "हिन्दी भाषा सीखें",
        "Straße ΟΔΟΣ café",
        "コーヒーを飲む",
        "ภาษาไทย",
        "C/docker Wi-Fi C++ stir-fry 배송이 😡",
    ]
    (tmp_path / "lines.txt").write_text("\n".join(lines * 3), "utf-8")
    paths = tmp_path / "model.npz", tmp_path / "corpus.npz"
    ccg("vectorize", tmp_path / "lines.txt", "--stop-words", "none", "-o", paths[1])
    ccg("fit", paths[1], "--grid", "8x8", "--window", "2x2", "-o", paths[0])
    ccg("map", *paths, "-o", tmp_path / "map.html")
    page, model = visit(tmp_path / "map.html"), load(paths[0])
    for query in [*lines, "英", "英语", "STRASSE οδος cafe\u0301"]:
        type_query(page, query)
        assert page.evaluate("ccg.currentSearch().keywords") == parse_query(model, query).columns


@pytest.mark.parametrize("extra", ["plain words", "sınır kapısı açık"])
def test_the_page_has_the_tokenizers_keys_for_any_text(visit, tmp_path, extra):
    corpus = ccgtool.vectorize([extra, "the salt"] * 2)
    ccgtool.map(ccgtool.fit(corpus, "4x4", "2x2"), corpus).save(tmp_path / "map.html")
    page, tokenizer = visit(tmp_path / "map.html"), Tokenizer.of(corpus.vocabulary)
    cases = Path(__file__).parent.parent / "cases" / "words"
    texts = [line for path in cases.iterdir() for line in path.read_text("utf-8").splitlines()]
    texts += [text for text, _ in SPLIT_TEXTS]
    choose = random.Random(0)
    texts += ["".join(choose.choices(TEXT_PARTS, k=12)) for _ in range(3000)]
    script = "texts => texts.map(text => ccg.keysIn(text).flatMap(it => it.key || []))"
    for text, keys in zip(texts, page.evaluate(script, texts), strict=True):
        assert keys == tokenizer.keys(text), text
    spans = page.evaluate("text => ccg.keysIn(text)", text := "caf&eacute; ﬁne e\u0301te\u0301 end")
    assert [text[span["start"] : span["end"]] for span in spans] == text.split()


def test_the_search_box_completes_and_corrects(visit, recipe_map):
    page = visit(recipe_map)
    page.keyboard.type("/ginge")
    assert page.inner_text("[role=option]") == "ginger"
    page.keyboard.press("Enter")
    page.click(".chip >> text=ginger")
    page.wait_for_selector("h2 >> text=“ginger” lights")
    page.go_back()
    page.wait_for_selector("h2 >> text=No document matches")


def test_a_topic_lists_and_exports_the_documents_that_the_command_gives_it(
    ccg, visit, recipe_map, sample, tmp_path
):
    ccg("topics", sample / "model.npz", sample / "corpus.npz", "-o", tmp_path / "sheet.csv")
    expected = [row for row in read_sheet(tmp_path / "sheet.csv") if row["topic"] == "1"]
    page = visit(recipe_map, "#select=topic:1")
    rows = {row["id"]: row for row in downloaded(page)}
    assert page.inner_text("h2") == expected[0]["topic_name"]
    assert rows == {row["id"]: {name: row[name] for name in rows[row["id"]]} for row in expected}


def test_every_document_can_be_scrolled_to(visit, recipe_map, recipes):
    page = visit(recipe_map, "#select=all")
    while (count := page.locator(".document").count()) < len(recipes[1]):
        page.locator(".document").last.scroll_into_view_if_needed()
        page.wait_for_selector(f".document >> nth={count}")
    assert page.locator(".id").all_inner_texts() == recipes[1].documents.ids


def test_a_dragged_area_and_a_filter_narrow_the_export(visit, recipe_map, recipes):
    page = visit(recipe_map)
    page.click("#select")
    drag(page, (500, 200), (850, 550))
    inside = downloaded(page)
    assert 0 < len(inside) < len(recipes[1])
    page.select_option("#color", label="cuisine")
    page.click(f"#groups >> text='{inside[0]['cuisine']}'")
    assert downloaded(page) == [row for row in inside if row["cuisine"] == inside[0]["cuisine"]]


def test_a_document_shows_its_windows_its_coloured_words_and_its_likes(visit, recipe_map, recipes):
    model, corpus = recipes
    page = visit(recipe_map, "#select=all")
    page.click(".document")
    windows = explain(model, main_windows(model, corpus.take(slice(0, 1))), corpus.counts.row(0)[0])
    page.wait_for_selector(".text mark")
    assert page.text_content(".text") == corpus.texts[0]
    largest = float(page.inner_text(".window .figure").strip("%"))
    assert largest == pytest.approx(100 * windows[0].share, abs=0.6)
    tints = "marks => new Set(marks.map((it) => it.style.cssText)).size"
    assert page.eval_on_selector_all(".text mark", tints) == page.locator(".window").count()
    assert page.locator(".document").count() == 8


def test_a_dot_opens_its_document(visit, recipe_map):
    page = visit(recipe_map)
    x, y = page.evaluate("[ccg.currentDots().xs[9], ccg.currentDots().ys[9]]")
    page = visit(recipe_map, f"#view={x},{y},6")
    page.click("#map")
    assert page.evaluate("ccg.state.document") == 9


def test_users_text_stays_text(ccg, visit, tmp_path):
    files = fit_sheet(ccg, tmp_path)
    ccg("map", *files, "--color", COLUMN, "--title", NASTY[0], "-o", tmp_path / "map.html")
    page = visit(tmp_path / "map.html", "#select=all&color=label")
    assert page.title() == page.text_content("h1") == NASTY[0]
    assert set(page.locator("#groups .name").all_text_contents()) == set(NASTY)
    rows = downloaded(page)
    assert not has_formula(rows)
    assert [row[f"'{COLUMN}"] for row in rows[:5]] == [*NASTY[:4], "'=SUM(A1)"]
    assert "label" in rows[0]
    page.click(".document >> nth=1")
    page.wait_for_selector(".text mark")
    assert page.text_content(".text").startswith(NASTY[1])
    assert page.evaluate("[window.broken, document.images.length]") == [None, 0]


def test_a_page_without_documents_still_searches_and_shades(visit, recipes, tmp_path):
    make_map(*recipes, no_text=True, color="cuisine").save(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    before = page.evaluate("map.toDataURL()")
    page.click("#groups button")
    settle(page)
    assert page.evaluate("map.toDataURL()") != before
    type_query(page, "fry")
    assert "without its documents" in page.inner_text("aside")


def test_shortened_texts_are_announced(visit, recipes, tmp_path, monkeypatch, notes):
    monkeypatch.setattr(contents, "MOST_CHARACTERS", 50 * len(recipes[1]))
    shortened = make_map(*recipes)
    shortened.save(tmp_path / "map.html")
    page = visit(tmp_path / "map.html", "#select=all")
    assert "shortened to 50 characters" in notes.text
    assert "shortened to 50 characters" in page.inner_text("aside")
    assert [row["text"] for row in downloaded(page)] == [
        text[:50] + "…" for text in recipes[1].texts
    ]


def test_a_notebook_shows_the_map_in_a_sandbox(visit, recipes, tmp_path):
    (tmp_path / "notebook.html").write_text(
        "<meta charset=utf-8>" + make_map(*recipes)._repr_html_(), "utf-8"
    )
    frame = visit(tmp_path / "notebook.html", ready="iframe").frame_locator("iframe")
    frame.locator(".topic").first.click()
    frame.locator(".document").first.wait_for()


def test_counts_without_text_show_their_words(visit, recipes, tmp_path):
    model, corpus = recipes
    make_map(model, replace(corpus, columns={}, text_columns=()), search="fry").save(
        tmp_path / "map.html"
    )
    page = visit(tmp_path / "map.html")
    assert list(downloaded(page)[0]) == ["id", "label", "topic", "topic_name", "island"]
    page.click(".document")
    page.wait_for_selector(".text mark >> text=fry")


def test_a_garbled_address_is_harmless(visit, recipe_map):
    page = visit(recipe_map, "#view=a,1e999&select=box:1,2,-3&id=x&color=x&only.y=z")
    assert page.locator(".topic").count() > 1
