"""Imports run one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FORBIDDEN = {
    "rag": {"agent", "ui", "cli", "pages", "streamlit"},
    "agent": {"ui", "cli", "pages", "streamlit"},
    "cli": {"ui", "pages", "streamlit"},
    "ui": {"cli", "pages"},
}


@pytest.mark.parametrize("package", FORBIDDEN)
def test_a_package_imports_only_those_below_it(package):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                imported.add(node.module.partition(".")[0])
    assert imported and not imported & FORBIDDEN[package]
