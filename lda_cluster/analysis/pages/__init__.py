"""Self-contained HTML pages: NAME.html and NAME.js from this folder, their data, and the installed plotly.js."""

import base64
import hashlib
import html
import importlib.util
from pathlib import Path
from typing import Any

import orjson

from lda_cluster.analysis.outputs import starts_like
from lda_cluster.errors import LdaClusterError
from lda_cluster.store.files import atomic_file

FOLDER = Path(__file__).parent
PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript. Save it, and open it in a browser.</noscript>
{body}
<script type="application/json" id="data">{data}</script>
{scripts}
</body>
</html>
"""
# An earlier page is known by its policy and by an element of its kind. Every release's pages must match.
PAGE_START = rb"<!doctype html>\n.{0,200}content=\"default-src 'none'; script-src 'sha256-"
ELEMENTS = {"report": b'<main id="topics-view">', "sweep": b'<h2 id="recommended">'}


def is_page(name: str, path: Path) -> bool:
    return starts_like(path, PAGE_START + b".*?" + ELEMENTS[name])


def _plotly() -> str:
    spec = importlib.util.find_spec("plotly")  # found and not imported: only its script is used
    if spec is None or spec.origin is None:
        raise LdaClusterError("The charts need plotly. Install it with: pip install plotly")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8")


def write_page(out: Path, name: str, title: str, data: dict[str, Any]) -> None:
    """Users' text travels as JSON, which the scripts show as text. The page's policy runs no other script."""
    scripts = [_plotly(), *((FOLDER / f"{script}.js").read_text("utf-8") for script in ("page", name))]
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in hashes)
    page = PAGE.format(
        policy=f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:",
        title=html.escape(title),
        style=(FOLDER / "page.css").read_text("utf-8"),
        body=(FOLDER / f"{name}.html").read_text("utf-8"),
        data=orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY).decode().replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )
    with atomic_file(out) as file:
        file.write(page.encode(errors="replace"))
