import numpy as np
import pytest

import gefx
from gefx.model import Features
from gefx.model.words import describe, windows_of


def features(length=200, rate=None, sliding=None):
    return Features([], ("acc_x", "acc_y"), True, length, rate, np.zeros(0), np.ones(0), sliding)


@pytest.mark.parametrize(
    ("text", "data", "sentence"),
    [
        ("std(diff(acc_x)[42:52])", {"rate": 100}, "spread of the slope of acc_x between 0.42 s and 0.52 s"),
        ("std(acc_x[42:52])", {}, "spread of acc_x in points 42 to 51"),
        ("std(acc_x[150:])", {}, "spread of acc_x in points 150 to 199"),
        ("std(acc_x[150:])", {"length": None}, "spread of acc_x from point 150 on"),
        ("std(acc_x[100:180][10:20])", {}, "spread of acc_x in points 110 to 119"),
        ("std(acc_x[3:7])", {"rate": 48000}, "spread of acc_x between 0.00006 s and 0.00015 s"),
        ("std(part(acc_x, 0.2, 0.5))", {"length": None}, "spread of acc_x between 20% and 50% of its length"),
        ("std(part(acc_x, 0.2, 0.5))", {"rate": 100}, "spread of acc_x between 0.4 s and 1 s"),
        (
            "mean(spectrum(acc_x)[31:36])",
            {"rate": 100},
            "mean of the spectrum of acc_x between 15.5 Hz and 17.5 Hz",
        ),
        ("mean(spectrum(acc_x)[31:36])", {}, "mean of the spectrum of acc_x at 31 to 35 cycles"),
        (
            "mean(spectrum(acc_x[:50])[5:6])",
            {"rate": 100},
            "mean of the spectrum of acc_x between 0 s and 0.5 s at 10 Hz",
        ),
        (
            "mean(part(spectrum(acc_x), 0.2, 0.5))",
            {"rate": 100, "length": None},
            "mean of the spectrum of acc_x between 10 Hz and 25 Hz",
        ),
        ("correlation(acc_x[5:9], acc_y[5:9])", {}, "correlation between acc_x and acc_y in points 5 to 8"),
        (
            "mean(acc_x) - 0.5 * std(acc_y[:9])",
            {},
            "mean of acc_x, minus 0.5 times spread of acc_y in points 0 to 8",
        ),
        (
            "aq(mean(acc_x[:9]), std(acc_x[:9]) + skew(acc_x[:9]))",
            {},
            "mean damped by (spread plus skewness), each of acc_x in points 0 to 8",
        ),
        (
            "std(acc_x)",
            {"sliding": (20, 10), "rate": 100},
            "spread of acc_x, in a window of 0.2 s that moves on by 0.1 s",
        ),
    ],
)
def test_sentences(text, data, sentence):
    assert describe(gefx.Formula(text), features(**data)) == sentence


def test_a_formula_of_fifty_calls_gets_a_short_sentence():
    names = ["mean", "std", "mean", "skew", "max", "min", "trend", "median", "ar1", "mean"] * 5
    formula = gefx.Formula(" + ".join(f"{name}(acc_y[10:40])" for name in names))
    sentence = describe(formula, features())
    assert sentence.startswith("a combination of mean, spread") and len(sentence) < 140
    assert sentence.endswith("(50 calls) of acc_y in points 10 to 39")
    assert windows_of(formula, features()) == ["acc_y in points 10 to 39"]


@pytest.mark.parametrize(
    ("view", "place"),
    [
        (np.cumsum, "between 0.1 s and 0.2 s"),
        (lambda x: x[::2], "between 0.2 s and 0.4 s"),
        (lambda x: np.abs(np.fft.rfft(x)) ** 2, "between 5 Hz and 9.5 Hz"),
        (lambda x: np.abs(np.fft.rfft(x * x - np.mean(x * x))), "between 5 Hz and 9.5 Hz"),
        (np.sort, "in points 10 to 19"),
        (lambda x: np.correlate(x, x, "full")[len(x) - 1 :], "in points 10 to 19"),
    ],
)
def test_the_axis_of_a_users_view_is_found(view, place):
    gefx.view(lambda x: view(x), name="mine")
    assert (
        describe(gefx.Formula("mean(mine(acc_x)[10:20])"), features(rate=100))
        == f"mean of mine of acc_x {place}"
    )


def test_a_frequency_gets_its_unit():
    gefx.primitive(lambda x, f: 0.0, name="hum", parameters={"f": gefx.Hertz()}, phrase="power at {f} in {0}")
    assert describe(gefx.Formula("hum(acc_x, 12.5)"), features(rate=100)) == "power at 12.5 Hz in acc_x"
