"""Markdown and notebook cells as HTML, with mathematics as MathML and links that work here."""

import posixpath
import re
from base64 import b64decode
from collections import Counter
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from swarmclust.report.verdicts import BETTER, REPRODUCED, WORSE
from swarmclust.site.notebooks import Saved, facts

FORMATS = {".csv": "CSV", ".tex": "LaTeX", ".png": "PNG", ".pdf": "PDF"}
COLORS = {REPRODUCED: "good", BETTER: "better", WORSE: "bad"}  # a verdict's CSS class


def address(source: str) -> str:
    """Where a file of the checkout is on the site: in the same place, as HTML if it is a page."""
    return re.sub(r"\.(md|ipynb)$", ".html", source)


@dataclass
class Writer:
    """Writes the HTML of one page, and notes the files that it links to."""

    source: str  # the page's path in a checkout, which its links are relative to
    pages: set[str]  # the sources of all pages
    on_disk: dict[str, Path]  # the other files that a page may link to
    files: dict[str, bytes]  # the site's content by address, shared by all writers
    _anchors: Counter[str] = field(default_factory=Counter)

    def link(self, target: str) -> str | None:
        """The way from this page to the file `target`, or None if the site lacks it."""
        if target in self.pages:
            target = address(target)
        elif target not in self.files:
            if target not in self.on_disk:
                return None
            self.files[target] = self.on_disk[target].read_bytes()
        return quote("../" * self.source.count("/") + target)

    def markdown(self, text: str, folder: str | None = None) -> str:
        """`folder` is where the text's links start from, if not beside this page."""
        folder = posixpath.dirname(self.source) if folder is None else folder
        tokens = _MARKDOWN.parse(text)
        for position, token in enumerate(tokens):
            if token.type == "heading_open":
                self._anchor(token, tokens[position + 1].children or [])
            elif token.type == "fence" and token.info == "math":
                token.type = "math_block"
            elif token.children:
                self._relink(token.children, folder)
        return _tables(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))

    def notebook(self, notebook: Saved) -> str:
        parts = []
        for cell in notebook.content.cells:
            if cell.cell_type == "markdown":
                parts.append(self.markdown(cell.source))
            elif cell.cell_type == "code" and cell.source:
                defaults = "parameters" in cell.metadata.get("tags", ())
                shown = " open" * (notebook.group == "tutorials")  # there, the code is the point
                parts.append(
                    f'<details class="code"{shown}><summary>'
                    f"{'Default parameters' if defaults else 'Code'}</summary>"
                    f"<pre><code>{_colored(cell.source, 'python')}</code></pre></details>"
                )
                outputs: list[Any] = [{}, *cell.outputs]
                for before, output in pairwise(outputs):
                    html = output.get("data", {}).get("text/html", "")
                    caption = re.fullmatch(r'<p class="caption">.*</p>', html)
                    if not (caption and _named_figure(before)):  # that is shown with its figure
                        parts.append(self._output(output))
        return "\n".join(parts)

    def _output(self, output: Any) -> str:
        data, known = output.get("data", {}), facts(output)
        names = known.get("files", [])
        if "image/png" in data:
            place = _named_figure(output) or f"{self.source}.{len(self.files)}.png"
            self.files[place] = b64decode(data["image/png"])
            if _named_figure(output):
                words = data["text/plain"]
                body = f'{_image(self.link(place), words)}<p class="caption">{escape(words)}</p>'
            else:
                body = _image(self.link(place), "The figure that the code above draws")
        elif "text/html" in data:
            body = _tables(data["text/html"])
        elif "text/markdown" in data:
            body = self.markdown(data["text/markdown"])
        else:
            text = output.get("text") or data.get("text/plain") or output.get("traceback", [""])[0]
            body = f"<pre>{escape(_ANSI.sub('', text))}</pre>"
        links = ((self.link(f"figures/{name}"), Path(name).suffix) for name in names)
        if found := [f'<a download href="{to}">{FORMATS.get(x, x)}</a>' for to, x in links if to]:
            body += f'<p class="downloads">Download {" ".join(found)}</p>'
        name = Path(names[0]).stem if names else "the-verdict" * ("verdict" in known)
        anchor = f' id="{escape(self._unique(name))}"' if name else ""
        role = "".join(f" {key}" for key in ("scope", "verdict") if key in known)
        role += " failed" * (output.output_type == "error")
        return f'<div class="output{role}"{anchor}>{body}</div>'

    def _anchor(self, heading: Token, words: list[Token]) -> None:
        """Give a heading the anchor that it has on GitHub."""
        text = "".join(word.content for word in words if word.type != "html_inline")
        anchor = self._unique(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
        heading.attrSet("id", anchor)

    def _unique(self, anchor: str) -> str:
        earlier = self._anchors[anchor]
        self._anchors[anchor] += 1
        return f"{anchor}-{earlier}" if earlier else anchor

    def _relink(self, tokens: list[Token], folder: str) -> None:
        """Point links and images at the site's files. One whose file is missing becomes text."""
        dropped = False
        for token in tokens:
            if token.type == "link_open":
                href = str(token.attrs["href"])
                found = href if urlsplit(href).scheme else self._resolve(href, folder)
                token.attrs["href"] = found or ""
                token.hidden = dropped = not found
            elif token.type == "link_close":
                token.hidden = dropped
            elif token.type == "image":
                found = self._resolve(str(token.attrs["src"]), folder)
                token.type = "html_inline"
                token.content = _image(found, token.content) if found else escape(token.content)

    def _resolve(self, href: str, folder: str) -> str | None:
        parts = urlsplit(href)
        if parts.scheme or parts.netloc:
            return None
        target = posixpath.normpath(posixpath.join(folder, unquote(parts.path)))
        way = self.link(target) if parts.path else ""
        fragment = f"#{parts.fragment.lower()}" if parts.fragment else ""  # Jupyter keeps capitals
        return None if way is None else way + fragment


def plain(html: str) -> str:
    """The words of a page, for the search."""
    html = re.sub(
        r'<summary>.*?</summary>|<p class="downloads">.*?</p>|</?(span|a|em)\b.*?>', "", html
    )
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def _named_figure(output: Any) -> str:
    """The PNG file of an output that `Study.figure` made."""
    names = facts(output).get("files", ())
    return next((f"figures/{name}" for name in names if name.endswith(".png")), "")


def _image(source: str | None, words: str) -> str:
    return f'<img src="{source}" alt="{escape(words)}">'


def _tables(html: str) -> str:
    """Let each table scroll by itself, wrap its columns of prose, and color its verdicts."""
    html = re.sub(r"<td(?=[^>]*>[^<]{36})", '<td class="prose"', html)
    for verdict, color in COLORS.items():
        html = html.replace(
            f">{verdict}</td>", f'><span class="badge {color}">{verdict}</span></td>'
        )
    html = html.replace("<table", '<div class="scroll" tabindex="0"><table')
    return html.replace("</table>", "</table></div>")


def _colored(code: str, language: str, _: str = "") -> str:
    if language not in ("python", "sh", "bash", "json", "toml", "yaml"):
        return escape(code)
    return highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception as error:  # latex2mathml's errors share no other base, and have no text
        raise ValueError(f"The site cannot render ${latex}$: {type(error).__name__}.") from None


_ANSI = re.compile(r"\x1b\[[\d;]*m")
_MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": _colored})
    .enable(["table", "strikethrough"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # "$5 and $6" is text
        double_inline=True,
        renderer=_mathml,
    )
)
