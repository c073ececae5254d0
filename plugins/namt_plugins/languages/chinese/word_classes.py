"""The Chinese words that state facts. The lists are model-written."""

from namt_toolkit.facts.word_classes import NEGATION, NO_MATCH, NUMBER, WordClass, WordClasses

# Words that contain a negator, but whose translation usually has none.
_LEXICALIZED = (
    "不(?:同|断|过|少|仅|但|光|单|管|论|错|久|停|止|幸|安|良|满|利|然|如|禁|已|懈|妨|乏|菲|凡|朽|堪"
    "|时|惜|顾|免|失|愧|料|测|外|啻|俗|息|休|懈|屑|法|适|当|一$|二|等|及|下|日|丹|列颠|锈|动产|景气"
    "|得不|得已|得了|能不|经意|由|好意|起眼|远|小|足$|力|振|佳|济|端|轨|菲|齿|羁|朽|定|孕|育|夜|变)"
    "|没(?:错|收|落|准|事|关系|问题|想到|劲)|未(?:来|免|遂|知数|央|婚|成年)"
)
_NEGATORS = (
    f"(?!{_LEXICALIZED})(?:[不没未].{{0,2}})"
    "|无|无(?:法|需|须|人|力|权|意|从|关|效|罪|望)|勿|毋|毋须|请勿|切勿|切莫|甭|千万别|别忘了?"
    "|(?:并|绝|决|从|毫|永|尚|暂|仍|均|可|也|还|都|从来|根本|再也)(?:不|未|没|没有|无|非|无法)(?:是|会|能|再)?"
    "|(?:并|绝|决|从)[不未].{2}"
    # Potential complements, such as 买不起.
    "|(?!对不起|了不起|看不起|瞧不起|说不定|忍不住|禁不住|巴不|恨不|怪不|少不|免不|差不|要不|离不开|来不及"
    "|动不动|前不|只不|时不|数不|从不|好不)(?P<verb>.)不(?!(?P=verb))[到了起出上下着清懂见住动掉完开及成来去通惯进得]来?"
)
_NEGATIVE_WORDS = (
    "(?!非常|未来|.?非洲|[南东西北中]非$|不断|无人机).*[不没无未非勿毋否莫难缺禁拒免乏欠].*|别|别[再说忘提让]."
    "?|.*(?:防止|停止|阻止|杜绝|排除|失败|失去|丧失|忽视|忽略|反对|放弃|取消|零|很少|极少|鲜有|罕见|鲜见|有待"
    "|尚待|擅自|休想).*"
)
_NUMERALS = "0-9零〇一二两三四五六七八九十百千万亿"
_CHANGE_VERB = (
    "(?:增[长加幅]|[上提]升|上涨|上调|上扬|提高|下[降跌调滑挫]|降低|减少|削减|缩[减短小水]|扩大|延长"
    "|回[落升]|[大暴微猛激骤][涨跌增降减]|[涨跌增降减升])"
)
_AMOUNT = f"(?=(?:(?:约|大约|近|将近|超|超过|逾) )?[{_NUMERALS}])"

WORD_CLASSES = WordClasses(
    classes={
        NEGATION: WordClass(_NEGATORS, _NEGATIVE_WORDS),
        NUMBER: WordClass(
            r"\d.*|第?[二两三四五六七八九十百千万亿][零一二三四五六七八九十百千万亿]*",
            f".*[{_NUMERALS}壹贰叁肆伍陆柒捌玖拾佰仟兆廿卅俩仨双半偶季倍番数几].*",
        ),
        # A bare 万 is ten thousand or part of a name, and never "thousand" or "million".
        "thousand": WordClass(NO_MATCH, r"\d.*|.*[千仟].*|.+万.*|万.+"),
        "large_magnitude": WordClass(NO_MATCH, r"\d.*|.*(?:[百千万]万|[亿兆]).*|.*[百千]"),
        "comparison": WordClass(
            NO_MATCH,
            ".*[比较于过超逾多余几上下内外更不没未无非而如若高低大小少早晚长短快慢强胜宁与其除只仅才另别倍近].*",
        ),
        "death": WordClass(
            ".*(?:死亡|身亡|丧生|遇难|罹难|去世|逝世|杀害|杀死|致死|死者|死于).*|死|死去",
            ".*(?:[死亡杀丧逝毙殉殒殁卒尸灭弑戮屠宰命葬]|[遇罹蒙]难|[遇被]害|牺牲|[去过离辞]世|[已病身]故|夭折"
            "|临终|垂危|枯|归[天西]|[咽断]气|驾崩|圆寂|就义|捐躯|长眠).*",
        ),
        "injury": WordClass(".*(?:受伤|[重轻]伤|伤者|伤员).*", ".*[伤创损害].*"),
        "casualty": WordClass(".*(?:伤亡|死伤).*", ".*[伤亡死难害牲].*"),
        "dollar": WordClass(
            r"\$|.*(?:美[元金圆]|[港加澳][元币]|台币).*",
            "usd|.*(?:块|新[元币]|纽[元币]|[坡兰亚大]元)钱?|刀",
        ),
        "yuan": WordClass(
            "[十百千万亿]*元|人民币",
            # The last two alternatives are the syllable "yuan" in names.
            f".*(?:[{_NUMERALS}多余][元块圆]|人民币).*|块钱?|[¥￥]|rmb|cny|[圆原远源园苑媛渊缘]|[袁元].*",
        ),
        "euro": WordClass("€|欧元", ".*欧.*|eur"),
        "pound": WordClass("£|.*镑.*", ".*[磅斤].*|gbp"),
        "yen": WordClass("日[元圆币]", ".*日[元圆币].*|[¥￥円]|jpy"),
        "other_currency": WordClass(
            "卢[比布]|法郎|比索|泰铢|里拉|克朗|先令",
            ".*(?:卢[比布]|法郎|瑞郎|[比披]索|铢|里拉|克朗|先令|[盾币₹₽₩]|第纳尔|迪拉姆|里亚尔|林吉特|令吉|奈拉"
            "|谢克尔|格里夫|兹罗提|[韩门]元).*",
        ),
    },
    non_negating=(
        # A-not-A questions, double negations, correlatives and upper bounds.
        r"(\S)\S? [不没] ?\1\S*|不[得能可] 不\S*|[无莫] 不\S*|不 (?:仅|只|单|光|止|少|久)\S*"
        r"|不是 (?:吗|么)|[有了] 没有 [?吗]|不 ?(?:到|足|超过|满|低于|少于|高于|多于|晚于) "
        f"(?=[{_NUMERALS}半])"
    ),
    bound_negators=frozenset("不没未无勿"),
    amount_contexts={
        "difference": f"(?<!\\S){_CHANGE_VERB} (?:了 )?{_AMOUNT}",
        "result": f"(?<!\\S){_CHANGE_VERB} ?[至到为] (?:了 )?{_AMOUNT}",
    },
    # A potential complement, as in 用不到刀刃上. The amount may follow a modifier: 不到去年的一半.
    non_comparative=(
        r"(?<=(?<!\S)[\u4e00-\u9fff] )(?<![仅只还却也都才则但尚至于在是了的为有] )不 ?到 "
        f"(?![^,.;]{{0,12}}[{_NUMERALS}半几])"
    ),
)
