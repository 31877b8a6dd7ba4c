"""The tutorials read well as they are stored, without a kernel."""

import json
from pathlib import Path

import pytest

TUTORIALS = sorted((Path(__file__).parent.parent / "nbs" / "tutorials").glob("*.ipynb"))
LESSONS = [path for path in TUTORIALS if path.stem != "10_gallery"]

each_tutorial = pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def cells(path, kind):
    return [cell for cell in json.loads(path.read_text(encoding="utf-8"))["cells"] if cell["cell_type"] == kind]


def has_picture(cell):
    return any(output.get("data", {}).get("image/png") for output in cell["outputs"])


def makes_widget(cell):
    return "widgets.explore_" in "".join(cell["source"])


def test_the_lessons_are_found():
    assert len(LESSONS) >= 9


@each_tutorial
def test_is_under_500_kilobytes(path):
    assert path.stat().st_size < 500_000


@each_tutorial
def test_stores_no_error_or_warning(path):
    outputs = [output for cell in cells(path, "code") for output in cell["outputs"]]
    assert not [output for output in outputs if output["output_type"] == "error" or output.get("name") == "stderr"]


@each_lesson
def test_stores_a_picture(path):
    assert any(has_picture(cell) for cell in cells(path, "code") if not makes_widget(cell))


@each_lesson
def test_stores_a_still_of_each_widget(path):
    widgets = [cell for cell in cells(path, "code") if makes_widget(cell)]
    assert widgets and all(map(has_picture, widgets))


@each_lesson
def test_has_exercises_with_hidden_answers(path):
    prose = "\n".join("".join(cell["source"]) for cell in cells(path, "markdown"))
    assert prose.count("</details>") == prose.count("<details>") >= prose.count("<summary>Answer</summary>") >= 2
