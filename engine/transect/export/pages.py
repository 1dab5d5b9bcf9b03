"""HTML from the templates. Every value is escaped, so users' text stays text."""

import functools
from typing import Any

import jinja2


def render_page(template: str, **values: Any) -> str:
    """Fill a template of `export/templates`."""
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("transect.export"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
