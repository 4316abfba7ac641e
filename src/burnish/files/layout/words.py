"""The words that tell what a row is for. They are evidence, and none decides alone."""

import re
from functools import lru_cache

from burnish.cells.units import KNOWN_UNITS, read_affix

_NAME_WORDS = frozenset(
    """
    id no nr num number index key code sku iso name title type kind category class group label
    date time timestamp day month year value amount price cost count total qty quantity rate score
    description desc comment comments note notes remark status country region state city address
    email phone url link item product customer account sex gender age record question answer text
    county province district town company school department brand model species genus measure
    column field variable keyword word term tag author subject symbol ticker countries names
    datum zeit betrag nom fecha nombre дата
    """.split()  # noqa: SIM905
)
_NAME_ENDINGS = re.compile(
    "(?:[号號码碼额額率量数數]|名[称稱字]|姓名|日期|[时時][间間]|年份|月份"
    "|[类類][型别別]|[备備][注註]|地[区區址]|性[别別]|年[龄齡]|[价價]格"
    "|[状狀][态態]|[项項]目|指[标標]|[内內]容|[标標][题題]"
    "|[单單]位|情[况況]|城市|省份|[国國]家|部[门門]|[关關][键鍵][词詞字])$"
)
_WORD = re.compile("[A-Z]+(?![a-z])|[^\\W\\d_][a-zа-я]*")

# What a row of metadata calls itself, in the first column.
METADATA_LABEL = re.compile(
    r"(?i)[\[(#]?\s*(?:units?|uom|einheit|unité|description|definition|source"
    r"|(?:data ?)?type|format|frequency|[单單]位|[频頻][度率]"
    r"|[来來]源|[说說]明|描述|[类類]型|指标\w{0,2})[\])]?\s*[:：]?"
)
# What a row that numbers the columns has over the rows' names.
NUMBERING = re.compile(r"(?i)[(（]?甲[)）]?|[栏欄]\s*次|列\s*[号號次]|col(?:umn)?\.?(?: no\.?)?")
# A cell of a line that is drawn across a table.
RULE = re.compile(r"[-=_+:—─ *]*[-=_—─][-=_+:—─ *]*")
# A remark: "Exported: 3 May", "单位：元", "# station 4".
LABELLED = re.compile(r"^#|^//|[:：]$|^[^\d:：]{1,20}(?:: |：)|^[^\d:：\x00-\x7f]{1,10}:")
# The start of a note about a table.
NOTE = re.compile(
    r"(?i)^(?:[*†‡※©]|# |\(?\d\) |\([a-z]\) |\[\d\] |[¹²³]|\(?\d[\d,]* (?:rows?|records?)\b"
    r"|[-=`+]{3}"
    r"|(?:(?:foot)?notes?|sources?|data source|n\.?b\.?|quelle|hinweis|anmerkung"
    r"|fuente|nota|fonte|remarque"
    r"|источник|примечание|注释?|註|[备備附][注註考]|[说說]明|(?:[数數][据據]|[资資]料)?[来來]源"
    r"|出[典所处]|制表人?|填表人|审核人?|[单單]位|출처|자료|비고|주)\s*\d?\s*(?:[:：]|$)"
    r"|(?:generated|exported|printed|prepared|created|downloaded|last updated)"
    r" (?:on|by|at|as|from)\b|end of (?:report|file|data)|page \d+ of \d+)"
)
# The name or the heading of a sheet that only introduces the others.
FRONT_MATTER = re.compile(
    r"(?i)(?:table of )?contents?|index|toc|cover.*|read ?me|about.*|intro\w*|info\w*|instructions?"
    r"|(?:explanatory )?notes?|meta ?data|.*dictionary|codebook|legend|inhalt\w*|sommaire|índice"
    r"|目[录錄次]|封面|索引|\w{0,4}[说說]明|简介"
)
DASHBOARD = re.compile(r"(?i)dashboard|[仪儀]表[盘盤板]|看板")
# What a pivot table has over the names of its rows.
PIVOT_CORNER = re.compile(
    "Row Labels|行标签|列標籤|行ラベル|Zeilenbeschriftungen|Étiquettes de lignes"
)
# What a pivot table calls its values. The group is the column that they are worked out from.
PIVOT_VALUES = re.compile(
    r"(?:(?:Sum|Count|Average|Max|Min) of |(?:Summe|Anzahl|Mittelwert) von |(?:Somme|Suma|Soma) de "
    r"|(?:求和|计数|平均值|最[大小]值)项[:：]|(?:加總|計數) - |合計 / )(.+)"
)
_BRACKETED = re.compile(r"[(\[（].*[)\]）]")


@lru_cache(maxsize=4096)
def is_usual_name(cell: str) -> bool:
    """Whether a cell starts or ends with a word that columns are often named by."""
    words = _WORD.findall(cell[:40])
    if not words or len(cell) > 40:
        return False
    is_known = words[0].lower() in _NAME_WORDS or words[-1].lower() in _NAME_WORDS
    return (is_known and len(words) <= 3) or bool(_NAME_ENDINGS.search(cell))


def is_unit(cell: str) -> bool:
    """Whether a cell is a known unit, or stands in brackets as units do."""
    affix = read_affix(f"# {cell}") if len(cell) < 20 else None
    return bool(_BRACKETED.fullmatch(cell) or (affix and affix.unit in KNOWN_UNITS))
