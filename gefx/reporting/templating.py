"""The templates of the page and of the exported module."""

from typing import Any

from gefx import __version__


def render(template: str, **values: Any) -> str:
    """In an HTML template, every value is escaped."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gefx.reporting"),
        autoescape=".html" in template,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(version=__version__, **values)
