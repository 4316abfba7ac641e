"""The words that burnish knows in a cell: no value, yes and no, months, and totals.

All are in lower case, and are compared with a stripped cell in lower case.
"""


def _words(text: str, *phrases: str) -> frozenset[str]:
    return frozenset((*text.lower().split(), *phrases))


# What a spreadsheet shows where a formula failed, in English, German, French, Spanish and Russian.
ERROR_CELLS = _words("""
    #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR! #FIELD! #GETTING_DATA
    #NV #WERT! #BEZUG! #ZAHL! #VALEUR! #NOM? #NOMBRE! #N/D #¡DIV/0! #¡VALOR! #¡REF!
    #Н/Д #ДЕЛ/0! #ЗНАЧ! #ССЫЛКА!
""")
# What programs print for no value. These never name a category, as "None" and "NA" may.
NULL_WORDS = ERROR_CELLS | _words(r"\N n/a null (null) nan <na> ?")
# These say nothing but "no value", so blanking one among numbers loses nothing.
BARE_MARKERS = _words(r"na n/a #n/a nan nat <na> null (null) \N none - -- --- ? . .. :")
# Every way to write "no value". They mean it only among numbers, dates or truth values.
MARKERS = (
    NULL_WORDS
    | BARE_MARKERS
    | _words(
        r"""
        <nan> n.a. n.a n/d n.d. missing unknown (blank) (na) – — —— － ― ?? ？ ... … …… / ／ \
        (x) -% --%
        暂无 暫無 无 無 空 未知 缺失 缺 不详 不詳 未填 未填写 未提供 不适用 不適用
        (空) （空） 暂无数据 无数据 暂缺 空值 なし 不明 該当なし 없음 미상 k.a. n.v. s/o s/d н/д нет
        """,
        *("not available", "not applicable", "no data", "k. a.", "нет данных"),
    )
)

# A column of these alone is typed as truth values.
TRUTHS = {"true": True, "false": False}
# Answers to a question of yes or no. A column of them stays text unless the user says otherwise.
YES_WORDS = _words("true yes y t 1 是 对 對 真 有 √ ✓ ✔ wahr ja vrai oui verdadero sí да")
NO_WORDS = _words("false no n f 0 否 错 錯 假 × ✗ ✘ falsch nein faux non falso")

# English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari января январь",
    "february februar février febrero febbraio fevereiro februari февраля февраль",
    "march märz mrz mars marzo março maart mrt марта март",
    "april avril abril aprile апреля апрель",
    "may mai mayo maggio maio mei мая май",
    "june juni juin junio giugno junho июня июнь",
    "july juli juillet julio luglio julho июля июль",
    "august août agosto augustus августа август",
    "september septembre septiembre settembre setembro сентября сентябрь",
    "october oktober octobre octubre ottobre outubro октября октябрь",
    "november novembre noviembre novembro ноября ноябрь",
    "december dezember décembre diciembre dicembre dezembro декабря декабрь",
)
# Each name, and its first three or four letters, with the month's number.
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # juin or juillet
}

# Regular expressions, for `re` and for polars, to be matched without regard to case.
# Labels that can mean nothing but a sum of other rows or columns.
SURE_TOTAL = (
    r"sub[- ]?totals?|grand totals?|zwischensumme|sous-total|小\s*[计計]|소계|[合总總総]\s*[计計]"
)
# Those, and labels that may also be a name or a level: "Total" beside "Men" and "Women".
TOTAL = (
    rf"{SURE_TOTAL}|totals?|sum|summe|gesamt(?:summe)?|insgesamt|totale|totaal|suma|total général"
    r"|totalt|i alt|yhteensä|razem|ogółem|celkem|spolu|összesen|toplam|ukupno|jumlah|tổng(?: cộng)?"
    r"|итого|всего|разом|усього|σύνολο|รวม|المجموع|[汇彙匯][总總]|共计|累计|总和|計"
    r"|[总總]共|합\s*계|총\s*계|총합"
)
# Labels of other figures that are worked out from the rows.
SUMMARY = (
    r"(?:averages?|avg|ave|means?|median|min(?:imum)?|max(?:imum)?|count|variance|s\.?d|s\.?e\.?m"
    r"|std?\.? ?dev(?:iation)?|std|standard (?:deviation|error)|mittelwert|durchschnitt|moyenne"
    r"|promedio|média|среднее)\.?|[总總]?平均[值数數分]?|均值|中位[数數]|最[大小][值]?|最[高低][分值]"
    r"|[标標][准準]偏?差|方差|平均绝对偏差"
)
