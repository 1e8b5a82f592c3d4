"""Explanations, plots, the HTML report, and export."""
