"""Converts between gettext messages and `Content`, protecting format directives."""

import re
from collections.abc import Collection

from namt_core.contracts.document_format import Content, Marker
from namt_toolkit.documents.content import build_content, render_content, split_text
from namt_toolkit.documents.html_tokens import get_tag_name

_PRINTF = (
    r"%(?P<key>\d+\$|\(\w+\))?[-+#0']*+(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh?|ll?|[Ljzt])?"
    r"[diouxXeEfFgGaAcrsp@]"
)
_TAG = r"</?[A-Za-z][^<>\n]*+>"
_MARKUP = re.compile(
    rf"(?P<doubled>%%|\{{\{{|\}}\}})|(?P<printf>{_PRINTF})|(?P<tag>{_TAG})"
    r"|(?P<line_break>(?<! ) *+[\x00-\x1f]\s*+"
    r"|\U0010ffff(?:[0-7]{1,3}|x[\da-fA-F]++|.)|[\U0010ff00-\U0010ff07])"
    r"|[$%]?\{[^{}\s]*+\}|%\d++|\$[A-Za-z_]\w*+|&#?\w++;|\([&_]\w\)",
    re.ASCII,
)
_PRINTF_FLAGS = {"c-format", "objc-format", "perl-format", "php-format", "python-format"}
_BRACE_FLAGS = {"csharp-format", "python-brace-format"}


class MessageSyntax:
    """The directive syntax of one entry, from its flags and its `msgid`."""

    def __init__(self, msgid: str, flags: Collection[str]) -> None:
        has_directive = any(match["printf"] for match in _MARKUP.finditer(msgid))
        is_unflagged = not any(flag.endswith("-format") for flag in flags)
        uses_printf = not _PRINTF_FLAGS.isdisjoint(flags) or (has_directive and is_unflagged)
        self._doubled = "%" * uses_printf + "{}" * (not _BRACE_FLAGS.isdisjoint(flags))

    def parse_message(self, message: str) -> Content:
        """Return the content of `message`."""
        has_order = sum(map(_is_positional, _MARKUP.finditer(message))) > 1

        def convert_match(match: re.Match[str]) -> list[str | Marker]:
            if match["doubled"]:
                return [match[0][0] if match[0][0] in self._doubled else match[0]]
            if match["tag"]:
                return [Marker("close" if match[0][1] == "/" else "open", match[0])]
            marker = Marker("break" if match["line_break"] else "object", match[0], " ")
            if has_order and _is_positional(match):
                # An object stays in its pair and anchors stay in order, so the arguments do too.
                return [Marker("open", ""), Marker("anchor", ""), marker, Marker("close", "")]
            return [marker]

        return build_content(split_text(message, _MARKUP, convert_match), get_tag_name)

    def render_message(self, content: Content) -> str:
        """Return the message for `content`."""
        return render_content(content, self._escape_text)

    def _escape_text(self, text: str) -> str:
        for character in self._doubled:
            text = text.replace(character, character * 2)
        return re.sub(_TAG, lambda match: f"＜{match[0][1:-1]}＞", text)


def _is_positional(match: re.Match[str]) -> bool:
    return bool(match["printf"] and not match["key"]) or match[0].startswith(("{}", "{:", "{!"))
