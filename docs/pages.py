"""How the manual's pages are drawn. Run as a module, it prints the reference page."""

import inspect
import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from nbdev.process import Processor

import bayesdensity as bd

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class StaticPage(Processor):
    """Shows each widget as its still, since a page has no kernel, and points links at the site's own pages."""

    def cell(self, cell: Any) -> None:
        if cell.cell_type == "code":  # Progress bars go to stderr.
            cell.outputs = [output for output in cell.get("outputs", []) if output.get("name") != "stderr"]
        for output in cell.get("outputs", []):
            forms = output.get("data", {})
            forms.pop(WIDGET_VIEW, None)
            if "text/html" in forms:  # Any HTML output makes Quarto load scripts from the web.
                forms["text/markdown"] = f"```{{=html}}\n{''.join(forms.pop('text/html'))}\n```"
        if cell.cell_type == "markdown" and cell.get("source"):
            cell.source = cell.source.replace("../docs/benchmarks.md", "benchmarks.md")
            cell.source = re.sub(r"\\tag\{(.*?)\}", r"\\qquad\\text{(\1)}", cell.source)  # MathML drops tags.

    def end(self) -> None:
        self.nb.metadata.pop("widgets", None)


def call_form(name: str, symbol: Any) -> str:
    """The call with every parameter and default. Annotations are left out: NumPy's run to several lines each."""
    if not callable(symbol) or (inspect.isclass(symbol) and not inspect.isfunction(symbol.__init__)):
        return f"{name}({', '.join(symbol._fields)})" if hasattr(symbol, "_fields") else name
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(symbol).parameters.values()]
    return f"{name}{inspect.Signature([p for p in parameters if p.name != 'self'])}"


def prose(symbol: Any) -> str:
    """The docstring as Markdown, with NumPy's sections turned into definition lists."""
    summary, *sections = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(symbol) or "")
    parts = [summary]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in ("Parameters", "Attributes", "Returns"):
            body = re.sub(r"(?m)^(\S.*?)(?: : (.*))?((?:\n {4}.*)+|$)", definition, body)
        parts += [f"**{title}**", body]
    return "\n\n".join(parts)


def definition(item: re.Match[str]) -> str:
    name, kind, meaning = item.groups("")
    return f"`{name}` [{kind}]{{.text-muted}}\n" + (f":   {' '.join(dedent(meaning).split())}\n" if meaning else "")


def entry(name: str, symbol: Any) -> str:
    return f"::: entry\n```python\n{call_form(name, symbol)}\n```\n\n{prose(symbol)}\n:::\n"


class Entry:
    """What stands on a notebook's page in place of an exported definition."""

    def __init__(self, symbol: Any, name: str | None = None, title_level: int = 3) -> None:
        self.symbol, self.name = symbol, name or symbol.__name__

    def _repr_markdown_(self) -> str:
        return entry(self.name, self.symbol)


def members(owner: type) -> Iterator[tuple[str, Any]]:
    """The public methods and properties that this package gives a class, inherited ones included."""
    for name, member in inspect.getmembers(owner):
        home = next((base for base in owner.__mro__ if name in vars(base)), object)
        ours = home.__module__.startswith("bayesdensity") and not re.match(r"_|set_\w+_request", name)
        if ours and (inspect.isroutine(member) or isinstance(member, property)):
            yield name, member


def reference() -> Iterator[str]:
    yield "---\ntitle: Reference\ndescription: Every public name, after `import bayesdensity as bd`.\n---\n"
    for module in (bd, bd.plots, bd.widgets, bd.covariance, bd.graphs, bd.wishart):
        prefix = module.__name__.replace("bayesdensity", "bd")
        yield f"## {prefix}\n\n{prose(module)}\n"
        for name in sorted(module.__all__):
            symbol = getattr(module, name)
            if inspect.ismodule(symbol):
                continue
            yield f"### {name}\n\n{entry(f'{prefix}.{name}', symbol)}"
            if inspect.isclass(symbol):
                yield from (entry(f"{name}.{part}", member) for part, member in members(symbol))


if __name__ == "__main__":
    print(*reference(), sep="\n")
