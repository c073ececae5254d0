"""Reads the descriptions of settings from their source code.

pydantic's `use_attribute_docstrings` would parse the source of every plugin at each start.
"""

import ast
import inspect
import textwrap
from contextlib import suppress
from itertools import pairwise

from pydantic import BaseModel


def read_field_descriptions(settings: type[BaseModel]) -> dict[str, str]:
    """Return the `description` of each field by name, or else the docstring under it, or ""."""
    docstrings: dict[str, str] = {}
    for base in reversed(settings.__mro__[: settings.__mro__.index(BaseModel)]):
        with suppress(OSError, TypeError, SyntaxError):  # A class may have no source file.
            docstrings |= _read_attribute_docstrings(base)
    fields = settings.model_fields
    return {name: field.description or docstrings.get(name, "") for name, field in fields.items()}


def _read_attribute_docstrings(cls: type) -> dict[str, str]:
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    assert isinstance(definition, ast.ClassDef)
    docstrings = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                docstrings[name] = inspect.cleandoc(text)
    return docstrings
