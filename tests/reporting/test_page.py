import base64
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import numpy as np
import pytest

import gefx
from gefx.model.words import describe

ODD = '<img src=x onerror="document.title=1">', "_$\\x$ & \x07 \N{CJK UNIFIED IDEOGRAPH-6CF5}"


def written(path, *arguments, **options):
    gefx.report(*arguments, path, **options)
    return path.read_text(encoding="utf-8")


def texts_in_pictures(page):
    pictures = [
        base64.b64decode(each) for each in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    ]
    return [text for picture in pictures for text in ElementTree.fromstring(picture).itertext()]


def titles(page):
    return re.findall(r"<h3>([\w ]+)</h3>", page)


@pytest.fixture(scope="module")
def detector(data, tiny):
    return gefx.Detector(normal="ok", **tiny).fit(data(90))


@pytest.fixture(scope="module")
def odd_page(detector, data, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    new = data(seed=1, labels=("ok", *ODD), ids=np.array([f"</td><script>{row}" for row in range(45)]))
    gefx.report(detector, new, path, case="</td><script>1")
    return path


def test_a_detectors_page(detector, odd_page):
    page = odd_page.read_text(encoding="utf-8")
    for formula in detector.formulas_:
        assert str(formula) in page and describe(formula, detector.model_.features) in unescape(page)
    wanted = {
        "Map of the cases",
        "ROC curve",
        "Quality as features are added",
        "Progress",
        "Time points",
        "Primitives",
    }
    assert wanted <= set(titles(page))
    assert "was not trained on these cases" in page and "The strongest alarms" in page
    assert not re.search(r'(src|href)="(?!data:|#)|url\(', page)
    assert "<script" not in page and "&lt;/td&gt;&lt;script&gt;1" in page
    assert "_$\\x$ &   \N{CJK UNIFIED IDEOGRAPH-6CF5}" in texts_in_pictures(page)


def test_it_says_whether_the_data_was_trained_on(data, known_formulas, tmp_path):
    training, new = data(), data(seed=1)
    estimator = gefx.Classifier(**known_formulas).fit(training)
    page = written(tmp_path / "a.html", estimator, training.X, y=training.y)
    assert re.search(r"was trained on\s+these cases", page) and "Confusion matrix" in titles(page)
    assert page == written(tmp_path / "b.html", estimator, training)
    mixed = np.concatenate([training.X[:15], new.X])
    page = written(tmp_path / "c.html", estimator, mixed)
    assert "about 25% of these cases" in page and "the data has no labels" in page


@pytest.mark.parametrize(
    ("estimator", "form"),
    [
        (lambda **tiny: gefx.Detector(2, None, **tiny), {"channels": 2, "ragged": True, "rate": 50}),
        (lambda **tiny: gefx.Detector(1, "ok", "paper", false_alarm_rate=None, **tiny), {}),
        (lambda **tiny: gefx.FeatureExtractor(2, **tiny), {"channels": 3}),
        (
            lambda **tiny: gefx.Classifier(preset="windows", windows={"statistics": ["mean", "std"]}, **tiny),
            {},
        ),
    ],
    ids=["normal-only", "no threshold", "features only", "sliding"],
)
def test_every_kind_of_model_on_many_cases_and_on_one(estimator, form, data, tiny, tmp_path):
    fitted, new = estimator(**tiny).fit(data(**form)), data(seed=1, **form)
    for shown in new, new.take(np.array([1])):
        page = written(tmp_path / "report.html", fitted, shown)
        assert all(str(formula) in page for formula in fitted.formulas_)
        assert "f1" in "".join(texts_in_pictures(page))


def test_a_missing_grammar_costs_only_the_counts(detector, data, tmp_path):
    model = replace(
        detector.model_, settings=detector.model_.settings | {"grammar": str(tmp_path / "gone.lark")}
    )
    page = written(tmp_path / "report.html", model, data())
    assert "are not counted" in unescape(page) and "gone.lark" in page and "ROC curve" in titles(page)


def test_a_crowded_page_stays_small(tmp_path):
    rng = np.random.default_rng(0)
    data = gefx.Dataset(rng.normal(size=(600, 24, 400)).cumsum(axis=2), np.arange(600) % 15)
    keep = [f"mean(x{k}[9:50]) + std(x{k + 1}[70:]) - max(spectrum(x{k + 2})[5:40])" for k in range(22)]
    estimator = gefx.Classifier(22, classifier="1nn", keep=keep).fit(data)
    page = written(tmp_path / "report.html", estimator, data)
    assert len(page.encode()) < 3e6
    assert "Of 15 classes, the largest 12" in page and "first 20 features have pictures" in page


PROBE = """<!DOCTYPE html><iframe src="report.html" width="800" height="600"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    widths: [...page.images].map(image => image.naturalWidth),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    fetched: frames[0].performance.getEntriesByType("resource").length,
    text: page.body.innerText,
  });
};
</script>"""


@pytest.fixture
def chromium(tmp_path):
    if not (
        program := next(
            filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
        )
    ):
        pytest.skip("Chromium is not on PATH")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    def run(*arguments):
        done = subprocess.run([program, *flags, *arguments], check=True, capture_output=True, timeout=120)
        return done.stdout.decode()

    return run


def test_in_a_browser(odd_page, chromium):
    (probe := odd_page.with_name("probe.html")).write_text(PROBE)
    dumped = chromium("--allow-file-access-from-files", "--dump-dom", probe.as_uri())
    seen = json.loads(unescape(re.search(r"<pre>(.*)</pre>", dumped, re.DOTALL)[1]))
    assert seen["title"].startswith("Detector report")
    assert len(seen["widths"]) >= 10 and min(seen["widths"]) > 300
    assert seen["overflow"] == 0 and seen["fetched"] == 0
    assert f'Case "</td><script>1" (labelled "{ODD[0]}")' in seen["text"]


def test_it_prints(odd_page, chromium, tmp_path):
    chromium(f"--print-to-pdf={tmp_path / 'report.pdf'}", odd_page.as_uri())
    assert 3 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 9
