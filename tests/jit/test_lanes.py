import ast

import pytest

from gefx.jit.lanes import widen_loops


def widened(body):
    tree = ast.parse("for c in range(cases):\n    " + body.replace("\n", "\n    "))
    widen_loops(tree)
    return "lanes(" in ast.unparse(tree)


@pytest.mark.parametrize(
    "body",
    [
        "total[c] += abs(x[t, c]) * np.sqrt(weight[t])",
        "best[c] = x[t, c] if x[t, c] > best[c] else best[c]",
        "total = 0.0\nfor k in range(9):\n    total += x[t + k, c] * pattern[k]\nout[c] = total / max(n, 1)",
    ],
)
def test_a_loop_on_its_own_case_is_widened(body):
    assert widened(body)


@pytest.mark.parametrize(
    "body",
    [
        "total += x[t, c]",
        "out[c] = out[c - 1] + x[t, c]",
        "out[c] = out[0] + x[t, c]",
        "out[c] = c * x[t, c]",
        "out[c] = x[c, t]",
        "out[c] = x[where[c], c]",
        "out[c] = max(out[c], x[t, c])",
        "out[c] = np.sum(x[:, c])",
        "out[c] = 0 < x[t, c] < 1",
        "out[c] = x[t, c] > 0 and x[0, c] > 0",
        "if x[t, c] > 0:\n    out[c] += 1",
        "old = out[c]\nout[c] = 0\nother[c] = old",
        "a = b = x[t, c] + 1\na += 1\nout[c] = b",
        "for k in range(count[c]):\n    out[c] += 1",
        "out[c] = before\nbefore = x[t, c] * 2",
    ],
)
def test_any_other_loop_is_left_alone(body):
    assert not widened(body)
