"""English words for reading glossaries and for matching their entries. Model-written."""

_WORDS = {
    "language.zh": "(?:simplified |traditional )?chinese|mandarin|cn|chs|cht",
    "language.en": "english|eng",
    "heading.forbidden": "forbidden|prohibited|banned|deprecated|avoid|do not use|wrong|incorrect",
    "heading.variants": "variants?|synonyms?|alias(?:es)?|also known as|aka|accepted|allowed",
    "heading.short_form": "short|abbreviations?|abbrev|abbr|acronyms?",
    "heading.type": "(?:entity )?type",
    "heading.category": "category|class|kind",
    "heading.status": "status|state|approval",
    "heading.note": "notes?|comments?|remarks?|definitions?|description|explanation|usage",
    "heading.ignored": "id|no|nr|number|index|count|frequency|alternatives|pinyin|pronunciation"
    "|date|created|modified|updated|by|author|translator|reviewer|context|examples?|domain|subject"
    "|pos|part of speech|reference|url|provenance|origin|relevance|case sensitive",
    "heading.language": "language|lang|locale",
    "heading.source": "sources?|src|original",
    "heading.target": "targets?|tgt|trg|translations?|translated|rendering|equivalent",
    "heading.term": "terms?|names?|text|words?|phrases?|entry|forms?",
    "heading.qualifier": "preferred|approved|official|standard|full|in|of|the|simplified",
    "label.true": "true|yes|y|x|1",
    "label.false": "false|no|n|0",
    "label.PER": "per|persons?|people|personal name",
    "label.ORG": "org|organi[sz]ations?|company|companies|institutions?",
    "label.LOC": "loc|locations?|places?|place name|gpe|city|cities|country|countries",
    "label.other": "misc|other|none|n/a|term|(?:products?|brand)(?: name)?|event|title"
    "|general|technical|noun|proper noun|verb|adjective|phrase|abbreviation|acronym",
    "label.deprecated": "(?:deprecated|superseded)(?:term)?(?:-admn-sts)?|forbidden|obsolete"
    "|rejected|prohibited|banned|do not use|not ?recommended",
    "label.status": "approved|draft|pending|preferred|admitted|confirmed|reviewed|final|proposed",
    "label.missing": r"tb[acd]|todo|n/a|[-–—?/]+",
    "label.section": ".*(?:glossary|terminology|termbase|terms|names)",
    "suffix.company": "company|corporation|corp|co|inc|ltd|limited|llc|plc|group|holdings",
    "suffix.city": "city|municipality",
    "suffix.province": "province",
    "suffix.county": "county",
    "suffix.district": "district",
    "suffix.other": "technologies|region|state|town|village|government|administration",
}

GLOSSARY_PATTERNS = {key: rf"(?<![a-z])(?:{pattern})(?![a-z])" for key, pattern in _WORDS.items()}
