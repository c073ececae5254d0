"""English words for numbers, months and currencies, shared by parsers and generators."""

_VALUES = [*range(20), *range(20, 100, 10)]
_CARDINAL_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_ORDINAL_WORDS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth "
    "thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
)
_MONTH_NAMES = (
    "January February March April May June July August September October November December"
)

CARDINALS = dict(zip(_VALUES, _CARDINAL_WORDS.split(), strict=True))
ORDINALS = dict(zip(_VALUES, _ORDINAL_WORDS.split(), strict=True))
MONTHS = _MONTH_NAMES.split()
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 10**3}

CURRENCIES = {
    "CNY": ("yuan", "yuan"),
    "USD": ("US dollar", "US dollars"),
    "EUR": ("euro", "euros"),
    "GBP": ("pound", "pounds"),
    "JPY": ("yen", "yen"),
    "HKD": ("Hong Kong dollar", "Hong Kong dollars"),
    "TWD": ("New Taiwan dollar", "New Taiwan dollars"),
    "MOP": ("pataca", "patacas"),
    "AUD": ("Australian dollar", "Australian dollars"),
    "CAD": ("Canadian dollar", "Canadian dollars"),
    "SGD": ("Singapore dollar", "Singapore dollars"),
    "NZD": ("New Zealand dollar", "New Zealand dollars"),
    "CHF": ("Swiss franc", "Swiss francs"),
    "KRW": ("won", "won"),
    "RUB": ("ruble", "rubles"),
    "INR": ("rupee", "rupees"),
    "IDR": ("rupiah", "rupiah"),
    "THB": ("baht", "baht"),
    "VND": ("dong", "dong"),
    "MYR": ("ringgit", "ringgit"),
    "BRL": ("real", "reais"),
    "ZAR": ("rand", "rand"),
    "TRY": ("lira", "lira"),
    "UAH": ("hryvnia", "hryvnias"),
    "PLN": ("zloty", "zlotys"),
    "NGN": ("naira", "naira"),
    "ILS": ("shekel", "shekels"),
}
"""The singular and plural name of a currency, by ISO 4217 code."""
