"""The examples in the manual and the docstrings, and the notebook."""

import doctest
import importlib
import pkgutil
import re

import nbformat
import pytest
from nbclient import NotebookClient

import orni


@pytest.mark.parametrize("page", ["docs/python.md", "python/README.md"])
def test_a_page(page, root, tmp_path, monkeypatch):
    (tmp_path / "scenarios").symlink_to(root / "scenarios")
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^```python\n(.*?)^```", (root / page).read_text(), re.DOTALL | re.MULTILINE)
    assert examples
    exec("\n".join(examples), {})  # noqa: S102


def test_the_docstrings():
    names = [module.name for module in pkgutil.iter_modules(orni.__path__, "orni.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["orni", *names]]
    assert sum(result.attempted for result in results) > 0 == sum(result.failed for result in results)


def test_the_notebook(root):
    folder = root / "python/examples"
    notebook = nbformat.read(folder / "logs_to_mission.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/svg+xml" in output.get("data", {}) for output in outputs) == 4
