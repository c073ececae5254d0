import pysubs2
import pytest

from namt_core import NamtError
from support.documents import correct, list_sources, parse, translate, translate_to_bytes

TIMING = "00:00:01,000 --> 00:00:02,500"
SRT = f"""\
7
{TIMING} X1:40
{{\\an8}}<i>你好
北京</i>

9
01:00:03,000 --> 01:00:04,000
- 你好
- 再见
"""
VTT = """\
WEBVTT - 北京

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.500 align:start
<v 北京>你好<c.loud>北京</c> &amp; ＜b＞

NOTE 北京

00:03.000 --> 00:04.000
再见
"""
ASS = r"""[Script Info]
; 北京
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.50,Default,北京,0,0,0,,{\pos(1,2)}你好,{\i1}北\N京{\i0}
Comment: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,北京
Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}
"""


@pytest.mark.parametrize(
    ("source", "format_name", "cue_id", "line"),
    [(SRT, "srt", "7", 3), (VTT, "vtt", "intro", 8), (ASS, "ass", "1", 7)],
)
def test_subtitles_with_identity_translation_are_unchanged(source, format_name, cue_id, line):
    assert translate(source, format_name, {}) == source
    segment = parse(source, format_name).segments[0]
    assert (segment.id, segment.line, segment.times) == (cue_id, line, (1000, 2500))


def test_srt_with_two_lines_is_one_sentence_unless_speakers_alternate():
    assert list_sources(SRT, "srt")[0] == "你好北京"
    expected = SRT.replace("你好\n北京", "helloBeijing").replace("你好\n- 再见", "Hello\n- Goodbye")
    assert translate(SRT, "srt") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("北 \n 京", "Beijing"), ("北京\n<i>Peking</i>", "Beijing\n<i>Peking</i>")],
)
def test_srt_with_padded_or_bilingual_lines_joins_only_one_language(text, expected):
    assert translate(f"1\n{TIMING}\n{text}\n", "srt") == f"1\n{TIMING}\n{expected}\n"


def test_srt_with_long_translation_is_wrapped_at_a_clause():
    words = {"北京": "The delegation arrived in Beijing, and it left on Monday"}
    [cue] = pysubs2.SSAFile.from_string(translate(f"1\n{TIMING}\n北京\n", "srt", words))
    assert cue.plaintext == "The delegation arrived in Beijing,\nand it left on Monday"


def test_vtt_translation_changes_only_cue_text():
    expected = VTT.replace("你好<c.loud>北京", "hello<c.loud>Beijing").replace("再见", "goodbye")
    assert translate(VTT, "vtt") == expected.replace("＜b＞", "&lt;b&gt;")


def test_ass_translation_keeps_overrides_comments_and_drawings():
    assert translate(ASS, "ass") == ASS.replace(r"你好,{\i1}北\N京", r"hello,{\i1}Beijing")


@pytest.mark.parametrize(("source", "format_name"), [(SRT, "srt"), (ASS, "ass")])
def test_subtitles_with_markup_in_the_translation_display_it(source, format_name):
    text = r"<u>{\b1}x" if format_name == "srt" else r"{\b1}x\N"
    translated = translate(source, format_name, {"你好": text})
    assert "｛\\b1｝x" in translated
    assert "<u>" not in translated
    assert "x\\N" not in translated


def test_srt_correction_keeps_line_breaks():
    source = f"1\n{TIMING}\nMr. Wang\nleft\n"
    assert correct(source, "srt", "Wang", "Wong").decode() == source.replace("Wang", "Wong")


def test_srt_in_utf16_with_crlf_keeps_line_terminators():
    translated = translate_to_bytes(SRT.replace("\n", "\r\n").encode("utf-16"), "srt")
    assert translated.decode("utf-8-sig") == translate(SRT, "srt").replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("source", "format_name", "message"),
    [
        (SRT.replace("01:00:04,000", "soon"), "srt", "line 7: the timing"),
        ("北京\n", "srt", "needs timing lines"),
        (SRT.encode("gbk"), "srt", "line 3: this is not utf-8"),
        (SRT, "vtt", "starts with WEBVTT"),
        (ASS + "Dialogue: 0,北京\n", "ass", "line 10: the dialogue is malformed"),
    ],
)
def test_subtitles_that_are_malformed_name_the_cause(source, format_name, message):
    with pytest.raises(NamtError, match=message):
        parse(source, format_name)


@pytest.mark.parametrize(
    ("text", "expected"), [("♪ 北京 ♪", "♪ Beijing ♪"), ("-你好 -再见", "-Hello -Goodbye")]
)
def test_srt_with_music_symbols_or_two_turns_in_a_line_keeps_the_symbols(text, expected):
    timing = "1\n00:00:01,000 --> 00:00:02,000\n"
    words = {"♪": "", "-": "", "北京": "Beijing", "你好": "hello", "再见": "goodbye"}
    assert translate(timing + text, "srt", words) == timing + expected
