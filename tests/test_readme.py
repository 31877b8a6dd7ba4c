"""The README's example runs."""

import re
from pathlib import Path


def test_the_example_runs_and_fills_the_gaps():
    (example,) = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parent.parent / "README.md").read_text("utf-8"), re.S
    )
    names = {}
    exec(example, names)
    assert names["holed"].isna().any(axis=None) and not names["model"].impute(names["holed"]).isna().any(axis=None)
