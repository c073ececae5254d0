"""Translates an unlisted person name into Chinese, word by word."""

from namt_core.contracts import NameTranslator
from namt_core.plugin import Registrar, hookimpl


@hookimpl
def namt_register_name_translators(register: Registrar[NameTranslator]) -> None:
    register(
        "name_parts",
        "namt_plugins.name_translators.name_parts.translator:NamePartTranslator",
        "Joins the listed Chinese forms of a person's names, or else keeps the Latin spelling.",
    )
