"""Use of the translation to find names that the source's tagger missed or cut."""

from collections.abc import Iterator, Sequence

from namt_core.text import Name
from namt_plugins.checkers.names.line_pair import LinePair, Match, MatchType
from namt_plugins.checkers.names.pinyin import is_pinyin_word
from namt_plugins.checkers.names.source import Mention
from namt_plugins.checkers.names.target import iter_subranges

MAX_NAME_WORDS = 4
_UNTAGGED_CONFIDENCE = 0.8


def match_untagged_spans(line: LinePair, unmatched: Sequence[Mention]) -> Iterator[Match]:
    """Yield a mention for each unmatched target name that a source span reads or is listed as.

    It replaces the tagged mentions within the span, whose boundaries are then wrong.
    """
    source, target = line.source, line.target
    if not (source.lookup and target.has_case):
        return
    tagged = {offset: m for m in source.mentions for offset in range(m.start, m.end)}
    replaceable = {mention for mention in unmatched if not mention.entry}
    for run in target.find_unmatched_runs(set(), range(len(target.letters))):
        for words in sorted(iter_subranges(run, MAX_NAME_WORDS), key=len, reverse=True):
            if not target.matched_indices.isdisjoint(words):
                continue
            for start, end in line.find_romanized_spans(words) + line.find_listed_spans(words):
                overlapped = {tagged[offset] for offset in range(start, end) if offset in tagged}
                is_cover = all(start <= m.start and m.end <= end for m in overlapped)
                if overlapped <= replaceable and is_cover:
                    replaceable -= overlapped
                    mention = _create_mention(line, Name(start, end, "PER"), words, overlapped)
                    tagged |= dict.fromkeys(range(start, end), mention)
                    target.matched_indices.update(*target.find_text(target.get_surface_text(words)))
                    yield Match(mention, MatchType.EXACT, words)
                    break


def _create_mention(line: LinePair, span: Name, words: range, replaced: set[Mention]) -> Mention:
    if replaced:
        first = min(replaced, key=lambda mention: mention.start)
        if (first.start, first.end) == span[:2]:
            return first
        name = span._replace(type=first.type or "ORG", confidence=first.confidence)
    else:
        parts = line.target.list_written_words(words)
        is_person = words[0] in line.tagged_word_indices[True] or (
            len(parts) > 1 and is_pinyin_word(parts[0])
        )
        name = span._replace(type="PER" if is_person else "LOC", confidence=_UNTAGGED_CONFIDENCE)
    mention = line.source.document.create_mention(line.source.index, name)
    mention.count, mention.is_tagged = 1, bool(replaced)
    return mention
