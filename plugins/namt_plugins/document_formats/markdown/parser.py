"""The Markdown parser, extended to record the source of inline markup."""

import re
from collections.abc import Callable
from functools import cache, partial
from unicodedata import category

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Scanned
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from namt_toolkit.documents.content import is_wide

InlineRule = Callable[[StateInline, bool], bool]

_RECORDED_RULES = {
    "autolink",
    "backticks",
    "escape",
    "footnote_ref",
    "image",
    "link",
    "math_inline",
}
# The blocks of site generators that are not text: TOML front matter, the code blocks of Liquid and
# Hugo, and the imports of MDX.
_CODE_BLOCK = re.compile(
    r"\A\+\+\+\n(?s:.*?)\n\+\+\+$"
    r"|^ *+\{(?:%-?|\{[<%]) *(?P<name>highlight|codeblock|comment|mermaid)\b"
    r"(?:(?!\{(?:%-?|\{[<%]) *(?P=name))(?s:.))*?"
    r"\{(?:%-?|\{[<%]) *(?:end|/ ?)(?P=name)[^{}\n]*+\}++ *$"
    r"|^import [^\n]* from ['\"][^\n]*",
    re.MULTILINE,
)
_CONTENT_TAB = re.compile(r'^( *+)===[+!]{0,2}(?= ".*" *$)', re.MULTILINE)


def parse_blocks(text: str) -> list[Token]:
    """Return the tokens of a file. A content tab of MkDocs is parsed as an admonition."""
    text = _CODE_BLOCK.sub(lambda match: "\n" * match[0].count("\n"), text)
    return get_parser().parse(_CONTENT_TAB.sub(r"\1!!! tab", text))


@cache
def get_parser(is_strict: bool = False) -> MarkdownIt:
    """Return the parser. The last token of a recorded construct has `meta["source"]`.

    For a link or an image, that is the source from the end of its text. Unless `is_strict`,
    emphasis may start or end with full-width punctuation, as it does in older renderers.
    """
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("text_join")
    parser.use(front_matter_plugin).use(admon_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name in _RECORDED_RULES:
            ruler.at(name, _record_source(name, rule))
        elif name == "emphasis" and not is_strict:
            ruler.at(name, partial(_run_lenient_emphasis, rule))
    return parser


def _run_lenient_emphasis(rule: InlineRule, state: StateInline, silent: bool) -> bool:
    def scan_delimiters(start: int, can_split_word: bool) -> Scanned:
        can_open, can_close, length = StateInline.scanDelims(state, start, can_split_word)
        before, after = state.src[start - 1 : start], state.src[start + length : start + length + 1]
        if can_split_word and before.strip() and after.strip() and is_wide(before) | is_wide(after):
            can_close |= not before.isalnum() and category(before) not in ("Ps", "Pi")
            can_open |= not after.isalnum() and category(after) in ("Ps", "Pi")
        return Scanned(can_open, can_close, length)

    vars(state)["scanDelims"] = scan_delimiters
    return rule(state, silent)


def _record_source(name: str, rule: InlineRule) -> InlineRule:
    def run_rule(state: StateInline, silent: bool) -> bool:
        start, token_count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if not silent and len(state.tokens) > token_count:
            source = state.src[start : state.pos]
            if name in ("image", "link"):
                bracket = start + (name == "image")
                text_end = state.md.helpers.parseLinkLabel(state, bracket)
                source = state.src[text_end : state.pos]
                if source in ("]", "][]"):  # The text is also the label, which must not change.
                    source = f"][{state.src[bracket + 1 : text_end]}]"
            state.tokens[-1].meta["source"] = source
        return True

    return run_rule
