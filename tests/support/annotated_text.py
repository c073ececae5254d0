"""Generated sentences with their names marked, and taggers trained on them. Model-written."""

import random
import re

from namt_core.config.loading import load_config
from namt_core.text import Name
from namt_core.training import build_training_data
from namt_toolkit.executors.local import LocalExecutor
from namt_toolkit.names.annotations import AnnotatedLine, format_annotation

PEOPLE = [surname + name for surname in "王李张刘陈杨" for name in ("伟", "建国", "晓明", "丽华")]
LOCATIONS = ["北京", "上海", "河北省", "法国", "巴黎", "广州市", "日本", "四川省"]
ORGANIZATIONS = [
    location + kind for location in ("北京", "上海", "河北") for kind in ("大学", "银行", "研究院")
]
TEMPLATES = [
    "记者{PER}昨天在{LOC}采访。",
    "{ORG}校长{PER}表示欢迎。",
    "{PER}说，{LOC}的经济增长很快。",
    "他们参观了{ORG}。",
    "今天的天气很好。",
]


def parse_markup(text):
    """Parse markup such as `"<PER 王伟>说"` into an `AnnotatedLine`."""
    plain, names = "", []
    for before, kind, name in re.findall(r"([^<]*)(?:<(\w+) ([^>]+)>)?", text):
        plain += before
        if kind:
            names.append(Name(len(plain), len(plain) + len(name), kind))
        plain += name
    return AnnotatedLine(plain, names)


def write_labels(path, count=300):
    """Write `count` generated annotated lines to `path` as JSONL, and return `path`."""
    choose = random.Random(1).choice
    names_by_type = {"PER": PEOPLE, "LOC": LOCATIONS, "ORG": ORGANIZATIONS}
    rows = (
        parse_markup(
            choose(TEMPLATES).format(**{k: f"<{k} {choose(v)}>" for k, v in names_by_type.items()})
        )
        for _ in range(count)
    )
    path.write_text("".join(format_annotation(*row) + "\n" for row in rows), "utf-8")
    return path


def train_tagger(config, tagger, *overrides):
    """Train and return the tagger that the YAML string `tagger` configures."""
    config = load_config(config, [f"names={{tagger: {tagger}}}", *overrides])
    return build_training_data(config, ["tagger"], executor=LocalExecutor(1)).tagger


def tag_line(tagger, line, side="source"):
    """Return the (text, type) of each name that `tagger` finds in `line`."""
    return [(line[name.start : name.end], name.type) for name in tagger.tag([line], side)[0]]
