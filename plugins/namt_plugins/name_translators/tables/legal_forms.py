"""The legal forms of companies, which lists and running text include inconsistently."""

import re

SOURCE_LEGAL_FORM = re.compile(r"(?<=..)(?:股份|控股)?(?:有限(?:责任)?)?公司$")
TARGET_LEGAL_FORM = re.compile(
    r"(?i)(?<=\w\w)(?:,? (?:co\.?|company|corp\.?|corporation))?"
    r",? ?\b(?:ltd\.?|limited|inc\.?|plc)$"
)
