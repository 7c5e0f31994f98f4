import shutil
import tracemalloc
from pathlib import Path

import lxml.html
import pyarrow as pa
import pytest

import afrocorpus

ATTACK = "<script>alert(1)</script> <img src=x.png> habari za leo rafiki"
AMHARIC = "ዛሬ ጠዋት በአዲስ አበባ ከባድ ዝናብ ዘነበ።"
ARABIC = "@amina هطلت أمطار غزيرة في الخرطوم اليوم."
PAIRS = [
    ("Heavy rain fell in Addis Ababa this morning.", AMHARIC, "amh"),
    ("Heavy rain fell in Khartoum today.", ARABIC, "ara"),
    ("Good day, my friend \x1b.", ATTACK, "swa"),
    ("Write to juma@example.com today.", "Piga simu +254 712 345 678 leo.", "swa"),
    ("W" * 400, "Neno refu sana.", "swa"),
]


@pytest.fixture
def report(cli, run_folder):
    """The page about some awkward pairs and two runs."""
    rows = [
        {"src": src, "tgt": tgt, "src_lang": "eng", "tgt_lang": lang, "score": 1 - n / 5}
        | {"source": "<i>news", "tgt_source": "habari", "license": "CC-BY-4.0", "split": "train"}
        for n, (src, tgt, lang) in enumerate(PAIRS)
    ]
    rows += [rows[3] | {"id": "again"}, rows[0] | {"tgt": "ዝናብ ዘነበ።", "split": "test"}]
    cli.ok("dedupe", cli.write("in.jsonl", rows), "--exact", "-o", "pairs")
    runs = (
        run_folder("short", {0: 5, 10: 3, 20: 4}),
        run_folder("long", dict.fromkeys(range(2000), 4.5)),
    )
    cli.ok("report", Path("pairs").resolve(), *runs, "-o", "page.html")
    return Path("page.html").resolve()


def texts(page, path):
    return [" ".join(element.itertext()) for element in lxml.html.parse(page).xpath(path)]


def test_the_page_has_the_findings_with_examples(report):
    assert texts(report, "//h2") == [
        *("Funnel", "Languages", "Sources", "Samples", "Scores", "Lengths", "Licences", "Leaks"),
        *("Characters", "Religion", "Runs", "Curves", "Settings"),
    ]
    assert texts(report, "//details/summary") == ["duplicate 1"]
    assert texts(report, "//details//p") == ["Write to [EMAIL] today.", "Piga simu [PHONE] leo."]
    assert "100% of test is also in train" in texts(report, "//header")[0]
    assert texts(report, "//*[@id='licences']//table")[1].split()[3:] == [
        *("<i>news", "CC-BY-4.0", "6", "habari", "CC-BY-4.0", "6")
    ]
    assert "U+001B" in texts(report, "//*[@id='characters']//code")
    assert texts(report, "//*[@id='scores']//figure[1]//rect") == [
        f"1 in the bar from {score}" for score in (0.2, 0.4, 0.6)
    ]
    assert texts(report, "//circle[@class='best']") == ["3 at step 10", "4.5 at step 0"]


def test_the_page_gives_away_no_path_or_personal_detail(report, tmp_path):
    content = report.read_text(encoding="utf-8")
    assert not [secret for secret in (tmp_path.name, "juma@", "345 678") if secret in content]


def test_the_page_is_the_same_on_any_number_of_workers(cli):
    for number in range(6):
        rows = [{"text": f"neno\u200b{n} " * (n % 9 + 1), f"c{number}": 1} for n in range(50)]
        cli.write(f"in/{number}.jsonl", rows)
    for workers in (1, 3):
        cli.ok("report", "in", "-o", f"{workers}.html", "--workers", workers)
    assert Path("1.html").read_bytes() == Path("3.html").read_bytes()


@pytest.mark.parametrize(
    "row",
    [
        {"text": " "},
        {"text": "?!"},
        {"text": "Nzuri sana", "label": 1, "lang_score": None, "ref": 3},
        {"instruction": "Sema kitu.", "inputs": "", "targets": "Habari", "task": "chat"},
        {"question": "Nani?", "context": "Juma alikuja.", "answers": ["Juma"]},
        {"src": "a", "tgt": "b", "score": "high"},
        {"src": "a", "tgt": "b", "score": -1e30, "split": "test"},
    ],
)
def test_each_kind_of_record_gets_a_page(cli, row):
    cli.ok("report", cli.write("in.jsonl", [row]), "-o", "page.html")
    assert texts("page.html", "//dd")[0] == ("0" if row == {"text": " "} else "1")


def test_memory_does_not_grow_with_the_corpus(cli):
    def peak(count):
        text = pa.array([f"Habari za leo {n}, rafiki yangu mpendwa. " * 4 for n in range(count)])
        table = pa.table({"text": text, "split": ["train"] * (count - 1) + ["test"]})
        tracemalloc.start()
        afrocorpus.report(table, "page.html", overwrite=True, workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(200_000) < 1.2 * peak(50_000)


def test_a_run_with_no_steps_has_its_results_and_a_heat_map(cli, results_folder):
    cli.ok("report", results_folder("linear", [ATTACK, "ዜና"], kind="model"), "-o", "page.html")
    assert texts("page.html", "//h2") == ["Results", "Settings"]
    assert texts("page.html", "//td[@class='number']") == ["2e-05", "6.250", "5.500", "True"]
    assert texts("page.html", "//th[@scope='row']") == [ATTACK, "ዜና"]
    assert texts("page.html", "//*[@class='heat']//td") == ["8", "", "1", "8"]
    wrong = lxml.html.parse("page.html").xpath("//td[@class='wrong']/@title")
    assert wrong == [f"ዜና taken for {ATTACK}: 1 of 9 (11.1%)"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.mark.parametrize("width", [1280, 360])
def test_a_browser_shows_the_page_offline_and_whole(browser, report, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    events, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda found: events.append(found))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.click("summary")
    assert page.locator("details").get_by_text("[EMAIL]").is_visible()
    assert (events, requests) == ([], [report.as_uri()])
    assert page.evaluate("document.documentElement.scrollWidth") == width
    hidden = "tables => tables.filter(table => table.scrollWidth > table.clientWidth).length"
    assert page.locator(".scroll").evaluate_all(hidden) == 0
    assert page.locator("script, img").count() == 0

    samples = page.locator("#samples")
    assert samples.get_by_text(ATTACK).is_visible()
    direction = "text => getComputedStyle(text).direction"
    assert samples.get_by_text(ARABIC).evaluate(direction) == "rtl"
    assert samples.get_by_text(AMHARIC).evaluate(direction) == "ltr"
    pair = samples.locator(".sides", has_text=AMHARIC).locator("p")
    src, tgt = (side.bounding_box() for side in pair.all())
    assert (src["y"] == tgt["y"]) == (width > 600)
    assert page.locator("#curves text").first.bounding_box()["height"] >= 11
    page.close()


@pytest.mark.parametrize("width", [1280, 360])
def test_a_matrix_of_sixty_classes_fits_a_laptop_and_scrolls_on_a_phone(
    cli, browser, results_folder, width
):
    folder = results_folder("scores", [f"a rather long name for intent {n}" for n in range(60)])
    cli.ok("report", folder, "-o", "page.html")
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(Path("page.html").resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    frame = page.locator(".scroll", has=page.locator(".heat"))
    assert frame.evaluate("frame => frame.scrollWidth > frame.clientWidth") == (width < 600)
    assert page.locator(".heat .right").count() == 60
    page.close()
