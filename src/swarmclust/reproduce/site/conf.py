"""Sphinx's settings, and the hooks that keep the site whole without a server or a network."""

import inspect
import json
import re
from html import unescape
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import docname_join

from swarmclust.reproduce import skip_unused_parser

skip_unused_parser()

project = html_title = "swarmclust"
author = "the swarmclust developers"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
default_role = "literal"
smartquotes = False  # they would turn --seeds into a dash
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_render_image_options = {"alt": "The figure that the code above draws"}
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
myst_enable_extensions = ["dollarmath", "strikethrough"]
myst_dmath_allow_digits = False  # "$5 and $6" is text
myst_dmath_double_inline = True
myst_fence_as_directive = ["math"]
myst_heading_anchors = 4
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_inherit_docstrings = False
html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "home_page_in_toc": True,
    "max_navbar_depth": 1,
    "secondary_sidebar_items": {"docs/*": ["page-toc.html"]},  # the tables need the width
    "footer_content_items": [],
    "navbar_persistent": [],
}
html_context = {"default_mode": "auto"}
html_sidebars = {"src/**": ["navbar-logo.html", "search-button-field.html"]}  # a menu is slow
html_math_renderer = "mathml"
html_copy_source = html_use_index = html_domain_indices = False
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = ["tables.js"]

PROSE: dict[str, list[str]] = {}  # each page's sentences, for the search's excerpts


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (mathml, None), (mathml, None))
    app.connect("autodoc-process-docstring", list_parameters)
    app.connect("doctree-read", mend_links, priority=400)  # before Sphinx collects the images
    app.connect("doctree-resolved", collect_prose)
    app.connect("html-page-context", add_excerpts)


def mathml(writer: Any, node: nodes.Element) -> None:
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    latex = node.astext().strip("`")  # GitHub also takes $`x`$
    latex = latex.replace("{aligned}", "{split}")  # the same, and latex2mathml knows it
    latex = re.sub(r"\\[lr]Vert", r"\\|", latex)  # which it does not stretch
    writer.body.append(convert(latex, display=display))
    raise nodes.SkipNode


def list_parameters(app: Sphinx, kind: str, name: str, item: Any, _: Any, lines: list[str]) -> None:
    """Make a list of a docstring's "name: meaning" lines, and of a dataclass's commented fields."""
    blocks = re.sub(r"(?m)^(\w+)\n-+$", r"**\1**\n", "\n".join(lines)).split("\n\n")
    if hasattr(item, "__dataclass_fields__") or hasattr(item, "_fields"):
        fields = re.findall(r"(?m)^    (\w+): .*?(?:  # (.*))?$", inspect.getsource(item))
        blocks.insert(1, "\n".join(f"{field}: {meaning}" for field, meaning in fields if meaning))
    entry = re.compile(r"(?m)^((?:[a-z]|X\b)[\w, ()]*?) ?: ")
    for position, text in enumerate(blocks):
        if entry.match(text):
            text = re.sub(r"(?m)^(?=[^\s-])", "\n", entry.sub(r"-   **\1**: ", text))
            blocks[position] = text
    lines[:] = "\n\n".join(blocks).splitlines()


def mend_links(app: Sphinx, page: nodes.document) -> None:
    """Link each named source file. What the site lacks, such as a figure not run, becomes text."""
    here, pages = app.env.docname, app.env.found_docs
    for link in list(page.findall(addnodes.pending_xref)):
        target = docname_join(here, link["reftarget"])
        if link["reftype"] == "myst" and not link["refdomain"] and target not in pages:
            link.replace_self(link.children)
    for image in list(page.findall(nodes.image)):
        if Path(app.env.relfn2path(image["uri"])[1]).is_file():
            image["scale"] = 100  # so Sphinx links it to its file
        else:
            image.replace_self(nodes.inline(text=image.get("alt", "")))
    for code in list(page.findall(nodes.literal)):
        name = code.astext()
        if name.endswith((".py", ".toml")) and isinstance(code.parent, nodes.paragraph):
            for target in [p for p in pages if f"/{p}".endswith(f"/{name}")][:1]:
                address = app.builder.get_relative_uri(here, target)
                code.replace_self(nodes.reference("", "", code.deepcopy(), refuri=address))


def collect_prose(app: Sphinx, page: nodes.document, name: str) -> None:
    """Note a page's sentences, the written before the computed. Its code is not searched."""
    written, computed = [], []
    for node in page.findall(nodes.Element):
        if isinstance(node, nodes.literal_block) and name.startswith(("notebooks/", "index")):
            node["classes"].append("no-search")
        elif isinstance(node, nodes.paragraph) and not isinstance(node.parent, nodes.entry):
            written.append("".join(n.astext() for n in node if not isinstance(n, nodes.raw)))
        elif isinstance(node, nodes.raw):
            html = re.sub('<span class="verdict".*?</span>', "", node.astext())
            paragraphs = re.findall(r"<p\b.*?</p>", html)
            computed += [unescape(re.sub("<.*?>", "", text)) for text in paragraphs]
    sentences = [
        s for text in written + computed for s in re.split(r"(?<=\w\w\.)\s+(?=[A-Z])", text)
    ]
    # A formula, a key to the marks or a fragment makes a poor excerpt.
    PROSE[name] = [text for text in dict.fromkeys(sentences) if not re.search(r"[\\✓]|[^.]$", text)]


def add_excerpts(app: Sphinx, name: str, *_: Any) -> None:
    if name == "search":
        script = f"const PROSE = {json.dumps(PROSE, sort_keys=True)};\n"
        Path(app.outdir, "_static").mkdir(exist_ok=True)
        Path(app.outdir, "_static", "prose.js").write_text(script, encoding="utf-8")
        app.add_js_file("prose.js")
        app.add_js_file("excerpts.js")
