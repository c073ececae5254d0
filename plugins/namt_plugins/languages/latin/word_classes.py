"""The English words that state facts. The lists are model-written."""

import re

from namt_toolkit.facts.english_words import CARDINALS, MONTHS, ORDINALS, SCALES
from namt_toolkit.facts.word_classes import NEGATION, NUMBER, WordClass, WordClasses

_NEGATORS = (
    "not|no|never|cannot|without|neither|nor|none|nothing|nobody|no-one|nowhere|unable|[a-z]*n't"
)
_NEGATIVE_AFFIXES = (
    r"un(?!i(?!mp|n[a-z]|dent)|der(?!iv)|anim|cle$|esco|ctad|veil|fold|leash|lock|cover|earth"
    r"|dp$|ep$|hcr|fpa|rav|load|pack)[a-z-]{3,}"
    r"|non(?!etheless)[a-z-]*|(?:no|not|never|zero)-.+|(?:.+-)?free|(?!bless)[a-z]+less(?:ly|ness)?"
    r"|in(?:ab|ac|ad|al|ap|au|cap|comp|conc|cons|conv|corre|cura|dec|def|dep|des|dif|dire|discr"
    r"|disp|dist|divis|ed|ef|el|eq|es|ev|ex|fert|fin|flex|freq|hum|just|nocen|num|sec|sen|sep|sig"
    r"|sin|sol|som|stab|suf|surm|tac|tan|tol|val|var|vinc|vis|volu)[a-z]*"
    r"|im(?:bal|mat|meas|mob|mor|mun|pas|pat|pen|perf|perm|pol|poss|pot|prac|prec|prob|prop|pun)"
    r"[a-z]*|il(?:leg|lic|lit|log)[a-z]*|ir(?:ra|re)[a-z]*|a(?:bnormal|symptomatic|typical)[a-z]*"
    r"|dis(?:ab|ad|ag|al|ap|bel|comf|conn|cont|cour|hon|inc|int|lik|loy|ob|ord|ple|prop|qual|reg"
    r"|resp|sat|sim|trust)[a-z]*|mis(?:s|ses|sed|sing|match[a-z]*|trust[a-z]*|underst[a-z]*)"
)
_NEGATIVE_WORDS = (
    "(?:fail|lack|refus|reject|prohibit|forbid|avoid|prevent|refrain|exclud|exempt|ignor|neglect"
    "|absen|reluctan|difficult|ceas|stop)[a-z]*|den(?:y|ies|ied|ying|ial)|ban(?:s|ned|ning)?"
    "|hard|hardly|barely|scarcely|rarely|seldom|few|fewer|less|little|yet|instead|rather|beyond"
    "|except|devoid|void|zero|short|shortage|poor|poorly|bad|badly|wrong|substandard|nil"
)
# "One", "first" and "second" are mostly not numbers.
_NUMBER_WORDS = "|".join(
    [
        *(word for value, word in CARDINALS.items() if value > 1),
        *(f"{word}s?" for value, word in ORDINALS.items() if value > 2),
        *(f"{word}(?:s|th)?" for word in (*SCALES, "hundred", "dozen")),
        *(month.lower() for month in MONTHS if month not in ("March", "May")),
        "bn|tens",
    ]
)
_OTHER_CURRENCIES = (
    "(?:rupee|ruble|rouble|franc|peso|dinar|dirham|riyal|shilling|pataca|shekel|hryvnia|zloty)s?"
    "|rupiah|baht|ringgit|naira|lira|krona|kronor|kroner?|[₹₽₩]"
)

WORD_CLASSES = WordClasses(
    classes={
        NEGATION: WordClass(_NEGATORS, f"{_NEGATIVE_AFFIXES}|{_NEGATIVE_WORDS}"),
        NUMBER: WordClass(
            rf"\d.*|(?:.+-)?(?:{_NUMBER_WORDS})(?:-.+)?",
            r".*\d.*|(?:.+-)?(?:one|first|second|half|quarter|both|double|twice|once|single|zero"
            r"|pair|couple|triple|decades?|century|centuries|[a-z]+ies|[a-z]+day)(?:-.+)?",
        ),
        "large_magnitude": WordClass("[mb]illions?|trillions?|bn", ".*illion.*|mega.*"),
        "thousand": WordClass("thousand", "thousand.+|\\d.*"),
        "comparison": WordClass("than"),
        "death": WordClass(
            "kill(?:s|ed|ing|ings)?|die[sd]?|dying|dead|deaths?|fatalit(?:y|ies)|slain|perished"
            "|murder(?:s|ed)?|deceased",
            "(?:kill|murder|mortal|fatal|dead|death|lethal|suicid|assassin|massacr|slaughter|drown"
            "|execut|casualt|victim|martyr)[a-z-]*|life|lives|toll|passed|late|bod(?:y|ies)",
        ),
        "injury": WordClass(
            "injur(?:e|es|ed|ing|y|ies)|wound(?:s|ed|ing)", "hurt[a-z]*|harm[a-z]*|casualt[a-z]*"
        ),
        "casualty": WordClass("casualt(?:y|ies)", "toll|victims?"),
        "dollar": WordClass(r"[a-z]*\$|(?:.+-)?dollars?|usd|hkd|bucks"),
        "yuan": WordClass("(?:.*-)?yuan|rmb.*|renminbi|cny", "[¥￥]"),
        "euro": WordClass("€|euros?|eur", "eurozone"),
        "pound": WordClass("£|pounds|sterling|gbp", "pound"),
        "yen": WordClass("yen|jpy", "[¥￥]"),
        "other_currency": WordClass(_OTHER_CURRENCIES),
    },
    non_negating=(
        r"\b(?:not (?:only|just|merely|until|long|to mention)|no (?:matter|doubt|wonder)"
        r"|or not|nothing but|none other|if not|without (?:a )?doubt|(?:can)?not (?:help )?but)\b"
    ),
    common_capitalized="i|i'.+|ok|tv|internet|web",
    amount_prepositions={"difference": "by", "result": "to"},
    comparative_marker="than",
)

_WORD = re.compile(r"no\.(?= ?\d)|\w+(?:(?:-|'(?!s\b))\w+)*|'s\b|\S")


def split_words(text: str) -> list[str]:
    """Return the lowercase words and punctuation marks of `text`."""
    return _WORD.findall(text.lower().replace("’", "'"))
