"""Model-written tables of Chinese currencies, units and measure words."""

from typing import NamedTuple

from namt_toolkit.facts.english_words import CURRENCIES


class Unit(NamedTuple):
    """A unit or currency. In `forms`, {} is the number and {name} the inflected name."""

    singular: str
    plural: str
    forms: tuple[str, ...] = ("{} {name}",)
    currency: str | None = None


def _build_unit(name: str) -> Unit:
    """Parse "foot/feet", or "meter*" in which * marks the position of a regular plural suffix."""
    singular, _, plural = name.partition("/")
    return Unit(singular.replace("*", ""), plural or singular.replace("*", "s"))


def _build_table(entries: str) -> dict[str, Unit]:
    """Parse entries of the form "SPELLING|SPELLING NAME", separated by commas."""
    pairs = (entry.split(maxsplit=1) for entry in entries.split(","))
    return {word: _build_unit(name) for words, name in pairs for word in words.split("|")}


_CURRENCY_SPELLINGS = {
    "CNY": "元 圆 人民币 块钱 元钱",
    "USD": "美元 美金 美刀",
    "EUR": "欧元 欧",
    "GBP": "英镑 镑",
    "JPY": "日元 日圆 日币",
    "HKD": "港元 港币",
    "TWD": "新台币 台币",
    "MOP": "澳门元 澳门币",
    "AUD": "澳元 澳币 澳大利亚元",
    "CAD": "加元 加币 加拿大元",
    "SGD": "新元 新币 新加坡元",
    "NZD": "纽元 纽币 新西兰元",
    "CHF": "瑞士法郎 瑞郎",
    "KRW": "韩元 韩圆 韩币",
    "RUB": "卢布 俄罗斯卢布",
    "INR": "卢比 印度卢比",
    "IDR": "印尼盾 印尼卢比",
    "THB": "泰铢 铢",
    "VND": "越南盾 越盾",
    "MYR": "林吉特 令吉 马币",
    "BRL": "雷亚尔",
    "ZAR": "兰特",
    "TRY": "里拉",
    "UAH": "格里夫纳",
    "PLN": "兹罗提",
    "NGN": "奈拉",
    "ILS": "谢克尔",
}
_CURRENCY_FORMS = {
    "CNY": ("{} {name}", "RMB {}"),
    "USD": ("$ {}", "{} {name}"),
    "GBP": ("£ {}", "{} {name}"),
}
CURRENCY_UNITS = {
    spelling: Unit(*CURRENCIES[code], _CURRENCY_FORMS.get(code, ("{} {name}",)), code)
    for code, spellings in _CURRENCY_SPELLINGS.items()
    for spelling in spellings.split()
}
CURRENCY_SYMBOLS = {
    symbol: Unit(*CURRENCIES[code], (f"{symbol} {{}}",), code)
    for symbol, code in {"$": "USD", "€": "EUR", "£": "GBP", "¥": "CNY"}.items()
}

PERCENT = Unit("percent", "percent", ("{} %", "{} percent"))
PER_THOUSAND = Unit("per thousand", "per thousand")
DISCOUNT = Unit("percent", "percent", ("{} % off", "a {} % discount"))
PERCENTAGE_POINT = _build_unit("percentage point*")
TIMES = _build_unit("time*")
DEGREE = _build_unit("degree*")
_CELSIUS = Unit("degree Celsius", "degrees Celsius", ("{}°C", "{} {name}"))

UNITS = (
    CURRENCY_UNITS
    | _build_table(
        "法郎 franc*, 比索 peso*, 克朗 krone/kroner, 里亚尔 riyal*, 第纳尔 dinar*, 迪拉姆 dirham*,"
        "先令 shilling*, 马克 mark*, 美分 cent*, 欧分 euro cent*, 便士 penny/pence,"
        "比特币|个比特币|枚比特币 bitcoin*, 个基点|基点 basis point*,"
        "公里|千米 kilometer*, 米|公尺 meter*, 分米 decimeter*, 厘米|公分 centimeter*,"
        "毫米 millimeter*, 微米 micrometer*, 纳米|奈米 nanometer*, 英里 mile*, 海里 nautical mile*,"
        "英尺 foot/feet, 英寸 inch/inches, 光年 light-year*,"
        "里|里路|里地|华里 li, 丈 zhang, 尺 chi,"
        "平方公里|平方千米 square kilometer*, 平方米|平米|平方公尺 square meter*,"
        "平方厘米 square centimeter*, 平方英里 square mile*, 平方英尺 square foot/square feet,"
        "公顷 hectare*, 英亩 acre*, 亩 mu, 坪 ping, 立方米|立方公尺 cubic meter*,"
        "立方厘米 cubic centimeter*, 升|公升 liter*, 毫升 milliliter*, 加仑 gallon*,"
        "吨|公吨 ton*, 公斤|千克 kilogram*, 克|公克 gram*, 毫克 milligram*, 微克 microgram*,"
        "磅|英磅 lb, 盎司 ounce*, 克拉 carat*, 斤|市斤 jin,"
        "瓦|瓦特 watt*, 千瓦 kilowatt*, 兆瓦 megawatt*, 吉瓦 gigawatt*, 千瓦时|度电 kilowatt-hour*,"
        "兆瓦时 megawatt-hour*, 伏|伏特 volt*, 千伏 kilovolt*, 安培 ampere*, 毫安 milliampere*,"
        "毫安时 milliampere-hour*, 赫兹 hertz, 千赫|千赫兹 kilohertz, 兆赫|兆赫兹 megahertz,"
        "千卡|大卡 kilocalorie*, 卡路里 calorie*, 千焦 kilojoule*, 千帕 kilopascal*,"
        "兆帕 megapascal*, 千升 kiloliter*, 分贝 decibel*, 马力 horsepower, 字节 byte*,"
        "兆字节 megabyte*, 毫秒 millisecond*, 华氏度|℉|°F degree* Fahrenheit"
    )
    | dict.fromkeys(("摄氏度", "℃", "°C"), _CELSIUS)
    | dict.fromkeys(("个百分点", "百分点"), PERCENTAGE_POINT)
    | dict.fromkeys(
        ("岁", "周岁"),
        Unit("year", "years", ("{} {name} old", "{} -year-old", "{}", "the age of {}")),
    )
    | {"%": PERCENT, "‰": PER_THOUSAND, "度": DEGREE, "°": DEGREE, "倍": TIMES}
)
DURATION_UNITS = _build_table(
    "年 year*, 月 month*, 周|星期|礼拜 week*, 天 day*, 小时|钟头 hour*, 分钟 minute*,"
    "秒|秒钟 second*, 世纪 century/centuries"
)

MEASURE_WORD = (
    "[个名位家件座辆架艘台株只所人次天年岁种条张本场项起层倍米斤吨元块亩里周套份批例户间部篇支头双杯瓶页]"
    "|小时|分钟|公[里斤顷]|秒"
)
"""A pattern for the most common words that follow a count."""
