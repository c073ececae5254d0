"""Measures `namt check` on Chinese references, unchanged and with one injected error in a line.

Usage: python benchmarks/check_chinese.py MODEL PREFIX, for the files PREFIX.{en,zh,docs}.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from babel import Locale

from namt_core import Translator
from namt_core.lines import read_lines
from namt_plugins.checkers.names import CheckSettings
from namt_plugins.checkers.names.checker import NameChecker

CODES = "CN US JP KR RU GB FR DE IN IR AU CA BR IT ES TR IL PK EG MX TH VN SG UA"
COUNTRIES = [Locale("zh").territories[code] for code in CODES.split()]
COUNTRY = re.compile("|".join(COUNTRIES))
AMOUNT = re.compile(r"(?<=\d)(?:万(?!亿)|亿)")


def iter_errors(line: str, generator: random.Random) -> Iterator[tuple[str, str]]:
    """Yield (kind of error, changed line) for each kind that applies to `line`."""
    if country := COUNTRY.search(line):
        other = generator.choice([name for name in COUNTRIES if name not in line])
        yield "replaced country", line.replace(country[0], other)
        yield "deleted country", line.replace(country[0], "")
    if AMOUNT.search(line):
        yield "changed magnitude", AMOUNT.sub(lambda m: "万亿".replace(m[0], ""), line, count=1)


def main() -> None:
    """Print the findings on the references, and the recall for each kind of error."""
    model, prefix = sys.argv[1:]
    source, target, docs = (read_lines(Path(f"{prefix}.{end}")) for end in ("en", "zh", "docs"))
    checker = NameChecker(CheckSettings())
    checker.load(Path(), Translator.load(model).model)
    findings = checker.check(source, target, docs)
    problems = Counter(finding.problem for finding in findings)
    print(f"{len(source)} references: {dict(problems)}, {sum(f.fixable for f in findings)} fixable")
    baseline = Counter(finding.line for finding in findings)
    generator = random.Random(1)
    errors = [dict(iter_errors(line, generator)) for line in target]
    for kind in sorted({kind for row in errors for kind in row}):
        numbers = [number for number, row in enumerate(errors, 1) if kind in row]
        changed = [row.get(kind, line) for row, line in zip(errors, target, strict=True)]
        counts = Counter(finding.line for finding in checker.check(source, changed, docs))
        print(f"{kind}: {sum(counts[n] > baseline[n] for n in numbers)} of {len(numbers)}")


if __name__ == "__main__":
    main()
