"""The report as one page, with its style, script, plots and data inside it."""

import base64
import io
import warnings
from collections.abc import Callable
from dataclasses import asdict
from os import PathLike

import jinja2
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from feature_env.atomic import write_atomically
from feature_env.phrases import counted

from ..text import visible
from . import plots, words
from .result import Result

_WIDTH = 4.4  # inches: about a phone's width, so that the lettering is never shrunk by much
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=lambda value: visible(value) if type(value) is str else value,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render_report(result: Result) -> str:
    """The page's HTML."""
    features = [
        [visible(f.name), int(f.selected), words.percent(f.probability), words.percent(f.stability)]
        for f in result.features
    ]
    return _TEMPLATES.get_template("report.html").render(
        result=result,
        words=words,
        plots=plots,
        counted=counted,
        picture=lambda plot, height: _picture(plot, result, height),
        script_data={"features": features, "replay": asdict(result.replay)},
    )


def write_report(result: Result, path: str | PathLike[str]) -> None:
    """Write the page to `path`, atomically."""
    write_atomically(path, render_report(result))


def _picture(plot: Callable[[Result, Axes], Axes], result: Result, height: float) -> str:
    """A plot as the address of an SVG image. The same result gives the same bytes."""
    svg = io.BytesIO()
    settings = {"svg.fonttype": "none", "svg.hashsalt": "marfs", "font.size": 10}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser sets the text
        figure = Figure((_WIDTH, height), layout="tight")
        plot(result, figure.subplots())
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
