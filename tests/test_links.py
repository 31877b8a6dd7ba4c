"""The manual's links lead somewhere."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def prose(page):
    text = page.read_text(encoding="utf-8")
    if page.suffix == ".md":
        return text
    return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown")


def test_relative_links_name_files_that_exist():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("nbs/*.ipynb"), *ROOT.glob("nbs/[a-z]*/*.ipynb")]
    pattern = r"\]\(([\w./-]+\.(?:ipynb|md|png))[#)]"
    links = [page.parent / target for page in pages for target in re.findall(pattern, prose(page))]
    assert len(links) > 50 and not [link for link in links if not link.exists()]
