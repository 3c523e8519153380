"""Self-contained HTML pages: NAME.html, the modules in `scripts`, their data, and the installed plotly.js."""

import base64
import gzip
import hashlib
import html
import importlib.util
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import orjson

from lda_cluster.analysis.outputs import starts_like
from lda_cluster.errors import LdaClusterError
from lda_cluster.paths import listed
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
<body aria-busy="true">
<p id="no-script">This page needs JavaScript. If it stays empty, save it and open it in a recent browser.</p>
{body}
<script type="text/plain" id="data">{data}</script>
<script type="importmap" nonce="{nonce}">{modules}</script>
<script nonce="{nonce}">{plotly}</script>
<script type="module" nonce="{nonce}">import "#{name}/main.js";</script>
</body>
</html>
"""
POLICY = "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data: blob:"
# An earlier page is known by its policy and by an element of its kind. Every release's pages must match.
PAGE_START = rb"<!doctype html>\n.{0,200}content=\"default-src 'none'; script-src '(sha256|nonce)-"
ELEMENTS = {"report": b' id="topics-view"', "sweep": b'<h2 id="recommended">'}
COMPRESSION_LEVEL = 2  # higher levels take several times as long, for a page that is a tenth smaller


def is_page(name: str, path: Path) -> bool:
    return starts_like(path, PAGE_START + b".*?" + ELEMENTS[name])


def _plotly() -> str:
    spec = importlib.util.find_spec("plotly")  # found and not imported: only its script is used
    if spec is None or spec.origin is None:
        raise LdaClusterError("The charts need plotly. Install it with: pip install plotly")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8")


def _import_map(name: str) -> str:
    """The browser loads each module from an address that holds its text, so nothing has to be bundled."""
    paths = sorted(path for folder in ("common", name) for path in listed(FOLDER / "scripts" / folder, "*.js"))
    sources = {f"#{path.parent.name}/{path.name}": quote(path.read_bytes(), safe=" (){}[]=;,.:") for path in paths}
    imports = {module: f"data:text/javascript,{source}" for module, source in sources.items()}
    return orjson.dumps({"imports": imports}).decode()


def write_page(out: Path, name: str, title: str, data: dict[str, Any], terms: Mapping[str, str] | None = None) -> None:
    """`terms` fill the `$` places of NAME.html. Users' text travels only in `data`, which the scripts show as text."""
    packed = gzip.compress(orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY), COMPRESSION_LEVEL, mtime=0)
    # Only scripts with the nonce may run. No text in the data can know it, since it is a hash of that text.
    nonce = hashlib.sha256(packed).hexdigest()
    page = PAGE.format(
        policy=POLICY.format(nonce),
        title=html.escape(title),
        style=(FOLDER / "page.css").read_text("utf-8"),
        body=Template((FOLDER / f"{name}.html").read_text("utf-8")).substitute(terms or {}),
        data=base64.b64encode(packed).decode(),
        nonce=nonce,
        modules=_import_map(name),
        plotly=_plotly(),
        name=name,
    )
    with atomic_file(out) as file:
        file.write(page.encode(errors="replace"))
