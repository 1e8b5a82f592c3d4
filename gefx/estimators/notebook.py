"""How a fitted estimator shows itself in a notebook."""

from html import escape

from gefx.model import Model


def formulas_html(model: Model) -> str:
    """A table of the model's formulas."""
    rows = "".join(
        f"<tr><th>f{number + 1}</th><td style='text-align:left'><code>{escape(str(formula))}</code></td></tr>"
        for number, formula in enumerate(model.formulas)
    )
    return f"<table>{rows}</table>"
