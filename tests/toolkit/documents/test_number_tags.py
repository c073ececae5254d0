import re
from types import SimpleNamespace

import pytest

from namt_toolkit.documents.number_tags import translate_tagged_lines


def reverse_tokens(lines, details):
    """Reverse the digit sequences and other characters of each line without tags."""
    translations = []
    for line in lines:
        links = [
            SimpleNamespace(source=m.span(), target=(len(line) - m.end(), len(line) - m.start()))
            for m in re.finditer(r"\d+|.", line)
            if details and m[0] != "0"
        ]
        text = line if "<" in line else "".join(reversed(re.findall(r"\d+|.", line)))
        translations.append(SimpleNamespace(text=text, links=links))
    return translations


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("<g0>7家</g0>企业", "业企<g0>家7</g0>"),
        ("第<g0><g1>3</g1></g0>章<g4>12</g4>页", "页<g4>12</g4>章<g0><g1>3</g1></g0>第"),
    ],
)
def test_translate_tagged_lines_with_tagged_numbers_follows_the_links(line, expected):
    assert translate_tagged_lines(["甲乙", line], reverse_tokens) == ["乙甲", expected]


@pytest.mark.parametrize("line", ["<g0>0</g0>家", "<g0>1</g0><g2>2</g2>页", "<g0>1</g0>2页"])
def test_translate_tagged_lines_with_unlinked_or_adjoining_numbers_sends_the_tags(line):
    assert translate_tagged_lines([line], reverse_tokens) == [line]
