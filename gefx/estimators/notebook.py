"""How a fitted estimator shows itself in a notebook."""

from html import escape

from gefx.model import Model
from gefx.model.words import describe


def formulas_html(model: Model) -> str:
    """A table of the model's formulas, each with its sentence."""
    rows = "".join(
        f"<tr><th style='vertical-align:top'>f{number}</th><td style='text-align:left'>"
        f"{escape(describe(formula, model.features))}<br><code>{escape(str(formula))}</code></td></tr>"
        for number, formula in enumerate(model.formulas, 1)
    )
    return f"<table>{rows}</table>"
