"""The page under filters, searches and edits. Expected values are counted from the source rows."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from awkward import fit_sheet, has_formula, read_sheet
from driving import downloaded, drag, saved, settle

import ccgtool

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
EXTRAS = {
    3: "In 2004.",
    4: "On 9/11.",
    5: "Windows 3.1",
    6: "Nestlé",
    7: "海豚表演",
    8: "海水",
    9: "海水",
}
PINS = "ccg.scene.labels.pins"


@pytest.fixture(scope="module")
def rows(sample_csv):
    rows = read_sheet(sample_csv)
    for index, row in enumerate(rows):
        row["text"] += " " + EXTRAS.get(index, "")
        is_late = row["course"] == "dessert"
        row["date"] = f"2024-{11 + index % 2 if is_late else 1 + index % 12:02}-15"
        row["tags"] = "; ".join(
            tag for step, tag in [(2, "even"), (3, "third")] if index % step == 0
        )
    return rows + [rows[0] | {"id": f"copy-{n}"} for n in range(3)]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def files(ccg, rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    files = folder / "model.npz", folder / "corpus.npz"
    ccg("vectorize", write_rows(folder / "rows.csv", rows), "--text", "text", "-o", files[1])
    ccg("fit", files[1], "-o", files[0])
    return files


@pytest.fixture(scope="module")
def bench(ccg, files):
    path = files[0].with_name("map.html")
    ccg("map", *files, "--columns", "course,date,tags", "--multi", ";", "-o", path)
    return path


@pytest.fixture(scope="module")
def topic_names(files):
    topics = ccgtool.topics(*files)
    return [topics.regions.names[topic] if topic >= 0 else None for topic in topics.main]


def ids_of(rows):
    return sorted(row["id"] for row in rows)


def ask(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")
    page.locator("h2", has_text=query).wait_for()


def enter(page, field, text):
    page.fill(field, text)
    page.press(field, "Enter")


def test_every_figure_follows_the_filters(visit, bench, rows, topic_names):
    page = visit(bench, "#color=course&only.course=main&only.tags=third")
    third = [row for row in rows if "third" in row["tags"]]
    kept = [row for row in third if row["course"] == "main"]
    assert page.inner_text("#in-play") == f"{len(kept)} of {len(rows)} documents"
    legend = [page.locator(f"#groups .{part}").all_inner_texts() for part in ("name", "figure")]
    assert +Counter({name: int(n) for name, n in zip(*legend, strict=True)}) == Counter(
        row["course"] for row in third
    )
    counts = Counter(
        name for row, name in zip(rows, topic_names, strict=True) if name and row in kept
    )
    titles = page.eval_on_selector_all(".topic", "all => all.map((it) => it.title)")
    shown = {title.split(": ")[0]: int(title.split()[-2]) for title in titles}
    assert shown == counts
    assert list(shown.values()) == sorted(counts.values(), reverse=True)
    shares = [float(text[:-1]) for text in page.locator(".topic .figure").all_inner_texts()]
    assert shares == pytest.approx([100 * n / len(kept) for n in shown.values()], abs=0.51)
    ask(page, "oil")
    oily = [row for row in kept if re.search(r"\boil\b", row["text"].lower())]
    assert ids_of(downloaded(page)) == ids_of(oily)
    assert " 0 documents" not in page.text_content("aside")
    assert "course-main" in saved(page, "text=Download CSV").suggested_filename


def test_a_brushed_period_is_compared_with_the_whole(visit, bench, files, rows, topic_names):
    page = visit(bench)
    findings = ccgtool.topics(*files, by="date").findings
    assert findings
    assert {it.sentence for it in findings} <= set(page.locator(".finding").all_text_contents())
    ends = [page.locator(".period").nth(at).bounding_box() for at in (10, 11)]
    drag(page, *((box["x"] + 5, box["y"] + 5) for box in ends))
    late = [name for row, name in zip(rows, topic_names, strict=True) if row["date"] > "2024-11"]
    assert page.inner_text("#in-play").startswith(f"{len(late)} of")
    first = page.get_attribute(".topic", "title").split(": ")[0]
    mark = f"▲{late.count(first) / len(late) / (topic_names.count(first) / len(rows)):.1f}×"
    assert page.inner_text(".topic .lift") == mark
    settle(page)
    assert any(mark in it["pin"]["title"] for it in page.evaluate(PINS))
    assert page.locator(".trend").count() == page.locator(".topic").count()


def test_search_finds_what_the_texts_hold(visit, bench, files, rows):
    page = visit(bench)
    patterns = {
        "2004": "2004",
        "9/11": "9/11",
        "Windows 3.1": "windows 3",
        "Nestle": r"nestl[eé]\b",
        "海豚": "海豚",
        "until then": r"(?=.*\buntil\b).*\bthen\b",
        '"olive oil"': "olive oil",
        "soy -ginger": r"^(?!.*\bginger\b).*\bsoy\b",
    }
    for query, pattern in patterns.items():
        expected = ids_of(row for row in rows if re.search(pattern, row["text"].lower()))
        ask(page, query)
        assert ids_of(downloaded(page)) == expected, query
        found = ccgtool.search(*files, query)
        assert ids_of(rows[at] for at in found.rows) == expected, query
        assert page.evaluate("ccg.currentSearch().elsewhere") == found.elsewhere.rows.tolist()
    ask(page, "2004")
    page.wait_for_selector("mark >> text=2004")
    for query in "海龟", "chocolate wok":
        ask(page, query)
        assert page.inner_text("h2").startswith("No document")
    ask(page, "gingre soy")
    page.click(".chip >> text=ginger")
    assert page.input_value("#query") == "ginger soy"


def test_a_link_outlives_a_rebuilt_page(visit, bench, files, rows, tmp_path):
    page = visit(bench, f"#only.course=dessert&id={rows[50]['id']}")
    fewer = write_rows(tmp_path / "rows.csv", rows[3:])
    ccgtool.map(files[0], fewer, columns="course").save(path := tmp_path / "map.html")
    again = visit(path, "#" + page.url.split("#")[1])
    assert again.inner_text("h2") == rows[50]["id"]
    assert "course: dessert" in again.inner_text("#filters")
    assert "lacks the document" in visit(path, f"#id={rows[1]['id']}").inner_text("#in-play")


def test_an_area_lists_its_dots_and_is_clamped(visit, bench):
    page = visit(bench, "#select=box:2,2,9,9")
    dots = page.evaluate("(({xs, ys, rows}) => rows.map((i) => [xs[i], ys[i]]))(ccg.currentDots())")
    assert len(downloaded(page)) == sum(2 <= x < 11 and 2 <= y < 11 for x, y in dots)
    assert len(downloaded(visit(bench, "#select=box:1,1,999999,999999"))) == len(dots)


def test_every_dot_lies_in_its_main_topics_land(visit, files, tmp_path):
    ccgtool.map(*files, count=40).save(tmp_path / "map.html")
    topics = ccgtool.topics(*files, 40)
    dots = visit(tmp_path / "map.html").evaluate("ccg.currentDots()")
    assert dots["rows"] == np.flatnonzero(topics.main >= 0).tolist()
    land = topics.regions.of_cell.reshape(topics.regions.torus.grid)
    under = [land[int(dots["ys"][row]), int(dots["xs"][row])] for row in dots["rows"]]
    assert under == topics.main[dots["rows"]].tolist()


def test_a_colour_means_one_thing(visit, bench, rows):
    page = visit(bench, "#color=course&q=oil")
    settle(page)
    assert len({it["pin"]["colour"] for it in page.evaluate(PINS)}) == 1
    page.click(".document")
    tints = "all => new Set(all.map((it) => it.style.cssText)).size"
    assert page.eval_on_selector_all("#groups button", tints) == 1


@pytest.mark.parametrize("way", ["Escape", "button", "browser"])
def test_going_back_restores_the_view_the_scroll_and_the_focus(visit, bench, way):
    page = visit(bench, "#view=3,4,2&select=all")

    def back():
        if way == "Escape":
            page.keyboard.press(way)
        else:
            page.click(".back") if way == "button" else page.go_back()

    page.locator(".document").nth(20).focus()
    scroll = page.evaluate("panel.scrollTop")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    first = page.inner_text("h2")
    assert page.evaluate("ccg.state.document") == 20
    page.click(".document")
    back()
    page.wait_for_selector(f"h2 >> text='{first}'")
    back()
    page.wait_for_selector("h2 >> text=All documents")
    assert page.evaluate("[ccg.view, panel.scrollTop]") == [{"x": 3, "y": 4, "zoom": 2}, scroll]
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.dataset.row") == "21"


def test_back_undoes_a_filter_and_ignores_the_theme_and_a_double_click(visit, bench):
    page = visit(bench, "#color=course")
    page.click("#groups button")
    page.click("#theme")
    page.dblclick("#map")
    page.wait_for_url("**view=*,2&color=course&only*")
    page.go_back()
    page.wait_for_selector(".filter", state="detached")
    assert page.get_attribute("html", "data-theme") == "dark"


def test_escape_cancels_one_thing(visit, bench):
    page = visit(bench, "#q=oil&select=island:1")
    page.click("#select")
    page.keyboard.press("Escape")
    assert page.get_attribute("#select", "aria-pressed") == "false"
    page.fill("#query", "zzz")
    page.keyboard.press("Escape")
    assert page.input_value("#query") == "oil"
    assert page.inner_text(".kicker").startswith("Island 1")


def test_an_open_document_stays_open_and_its_likes_are_no_copies(visit, bench, rows):
    page = visit(bench, f"#id={rows[0]['id']}")
    assert not any(id.startswith("copy") for id in page.locator(".id").all_inner_texts())
    page.click("#whole")
    settle(page)
    assert page.evaluate("ccg.view.zoom") == pytest.approx(1)
    badge = min(page.evaluate(PINS), key=lambda it: abs(it["x"] - 430) + abs(it["y"] - 380))
    page.click("#map", position={"x": badge["x"], "y": badge["y"]})
    settle(page)
    assert page.evaluate("[ccg.view.zoom > 2, ccg.state.document]") == [True, 0]


def test_a_click_in_the_opening_view_picks_the_topic_even_on_a_dot(visit, bench):
    page = visit(bench)
    x, y = page.evaluate("[ccg.currentDots().xs[9], ccg.currentDots().ys[9]]")
    page = visit(bench, f"#view={x},{y},1")
    page.click("#map")
    assert page.inner_text(".kicker").startswith("Topic")


def test_the_opening_view_names_each_topic_once_and_clear_of_the_controls(visit, bench):
    page = visit(bench, "#color=course")
    settle(page)
    pins, frame = page.evaluate(PINS), page.locator("#map").bounding_box()
    assert len({it["pin"]["title"] for it in pins}) == len(pins) == page.locator(".topic").count()
    corners = [
        [frame["x"] + it["x"] + across * it["width"], it["y"] + down * it["height"]]
        for it in pins
        for across in (-0.48, 0.48)
        for down in (-0.45, 0.45)
    ]
    assert page.evaluate(
        "all => all.every((at) => document.elementFromPoint(...at) == map)", corners
    )
    assert saved(page, "#picture").path().read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("width", "height"), [(390, 720), (720, 340), (844, 340)])
def test_a_phone_has_room_to_read_and_back_in_reach(visit, bench, width, height):
    page = visit(bench, "#select=all&color=course", width, height)
    assert page.evaluate("parseFloat(getComputedStyle(groups).maxHeight)") >= 90
    if width < height:
        page.click("#grip")
    page.evaluate("panel.scrollTop = 900")
    panel = page.locator("aside").bounding_box()
    assert panel["height"] > 0.65 * height
    assert page.locator(".back").bounding_box()["y"] == pytest.approx(panel["y"], abs=1)


def test_edited_topics_are_those_that_the_command_gives(visit, bench, files, tmp_path):
    page = visit(bench)

    def editing(id):
        page.evaluate(f"location.hash = '#select=topic:{id}'")
        page.wait_for_selector(f".kicker >> text=Topic {id} ")
        page.click(".editor summary")

    editing(1)
    enter(page, ".editor input", "=Sweet <b>")
    editing(2)
    page.select_option(".editor select", label="=Sweet <b>")
    editing(3)
    page.click("text=Split in two")
    editing(4)
    page.click("text=Set aside")
    page.reload()
    page.click("text=All documents")
    saved(page, "text=Download names").save_as(names := tmp_path / "names.csv")
    assert not has_formula(read_sheet(names))
    ccgtool.topics(*files, names=names).save(tmp_path / "topics.csv")
    shown, given = (
        [(row["topic"], row["topic_name"]) for row in sheet]
        for sheet in (downloaded(page), read_sheet(tmp_path / "topics.csv"))
    )
    assert shown == given
    assert {"1", "2", "3", "3.1", "3.2", "4", ""} & {id for id, _ in shown} == {
        "1",
        "3.1",
        "3.2",
        "",
    }


def test_labels_from_the_page_teach_the_classifier(ccg, visit, bench, files, rows, tmp_path):
    page = visit(bench)
    for course in "dessert", "main":
        page.evaluate(f"location.hash = '#select=all&only.course={course}'")
        page.wait_for_selector(f".filter >> text={course}")
        page.click(".document")
        page.keyboard.press("l")
        page.keyboard.type(f"{course}\n")
        page.keyboard.press("Escape")
        page.wait_for_selector("h2 >> text=All documents")
        for _ in range(9):
            page.keyboard.press("Tab")
            page.keyboard.press("1" if course == "dessert" else "2")
    enter(page, "#new-label", "oops; again")
    assert page.inner_text(".labels") == "main; oops; again"
    page.click("text=Undo")
    page.reload()
    saved(page, "text=Download labels (20)").save_as(labels := tmp_path / "labels.csv")
    corpus, embedding = tmp_path / "corpus.npz", tmp_path / "embedding.npz"
    ccg(
        "vectorize",
        files[0].with_name("rows.csv"),
        "--like",
        files[0],
        "--labels",
        labels,
        "-o",
        corpus,
    )
    ccg("embed", files[0], corpus, "-o", embedding)
    ccg("classify", embedding, corpus, "--fill", "-o", tmp_path / "filled.csv")
    filled = list(zip(rows, read_sheet(tmp_path / "filled.csv"), strict=True))
    assert sum(new["status"] == "given" for _, new in filled) == 20
    for course in "dessert", "main":
        assert (
            np.mean([new["label"] == course for row, new in filled if row["course"] == course])
            > 0.6
        )

    ccgtool.map(*files, count=5).save(tmp_path / "other.html")
    page.route("**/*", lambda route: route.fulfill(path=tmp_path / "other.html"))
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert page.inner_text("#edits") == ""


def test_awkward_ids_and_labels_join_as_typed(ccg, visit, tmp_path):
    ccg("map", *fit_sheet(ccg, tmp_path), "-o", tmp_path / "map.html")
    page = visit(tmp_path / "map.html", "#select=all")
    enter(page, "#new-label", "=1+1")
    saved(page, "text=Download labels").save_as(labels := tmp_path / "labels.csv")
    assert not has_formula(read_sheet(labels))
    assert set(ccgtool.vectorize(tmp_path / "sheet.csv", labels=labels).documents.labels) == {
        "=1+1"
    }


def test_a_model_without_words_has_a_working_map(visit, tmp_path):
    random = np.random.default_rng(0)
    vectors = np.repeat(np.eye(4, 16), 30, axis=0) + 0.1 * random.standard_normal((120, 16))
    corpus = ccgtool.vectorize({"label": ["a", "b"] * 60}, vectors=vectors)
    ccgtool.map(ccgtool.fit(corpus), corpus, count=4).save(tmp_path / "map.html")
    page = visit(tmp_path / "map.html")
    assert page.evaluate("ccg.currentDots().rows.length") == 120
    page.click(".topic")
    assert len(downloaded(page)) == 30
    page.click(".document")
    assert page.locator(".document").count() == 8


@pytest.mark.skipif(not AXE.is_file(), reason="The accessibility check needs 'npm ci'")
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(visit, bench, rows, theme):
    page = visit(bench, color_scheme=theme)
    page.evaluate(AXE.read_text("utf-8"))
    for place in "color=course&only.course=main", "select=topic:1", "q=oil", f"id={rows[0]['id']}":
        page.evaluate(f"location.hash = '#{place}'")
        settle(page)
        faults = page.evaluate("axe.run({resultTypes: ['violations']}).then((it) => it.violations)")
        serious = [it for it in faults if it["impact"] in ("serious", "critical")]
        assert not [(it["id"], it["nodes"][0]["html"]) for it in serious]


def test_a_browser_that_is_too_old_gets_a_message(browser, bench):
    with browser.new_page() as page:
        page.add_init_script("CSS.supports = () => false")
        page.goto(bench.as_uri())
        assert "too old" in page.inner_text("body")
