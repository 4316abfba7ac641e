"""The Chinese catalogue is whole, and every way in reaches it."""

import json
import re
import runpy
import string
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

import burnish
from burnish.messages import (
    Face,
    Message,
    Names,
    Option,
    Sentences,
    current_language,
    speaking_in,
    speaking_to,
)
from burnish.messages.language import VARIABLES
from burnish.parallel.threads import thread_map
from burnish.report.page import shown

ENGLISH_PHRASE = re.compile(r"\b[A-Za-z][a-z]+(?: [a-z]+){2,}")
PLOTLY_FIELD = re.compile(r"(?<!\{)%\{[^{}]*\}")


@pytest.fixture(scope="module")
def tool():
    return SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "tools/catalogue.py"))


@pytest.fixture(scope="module")
def translations(tool):
    """Each template that the source has today, in its plural form, with its Chinese."""
    entries = [entry for entry in tool.updated(tool.edited()) if entry.id]
    return {e.id[1] if e.pluralizable else e.id: tool.translation(e) for e in entries}


def fields(template):
    parsed = string.Formatter().parse(PLOTLY_FIELD.sub("", template))
    own = {(name, spec, conversion) for _, name, spec, conversion in parsed if name}
    return own | set(PLOTLY_FIELD.findall(template))


def test_every_message_has_a_translation(translations):
    assert len(translations) > 1000
    assert [english for english, chinese in translations.items() if not chinese] == []


def test_a_translation_has_the_fields_of_its_template(translations):
    assert [en for en, zh in translations.items() if zh and fields(en) != fields(zh)] == []


def test_the_compiled_catalogue_is_up_to_date(tool):
    assert tool.COMPILED.read_bytes() == tool.compiled(tool.updated(tool.edited()))


@pytest.mark.parametrize(
    ("settings", "language"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "BURNISH_LANG": "en"}, "en"),
        ({"LANG": "en_US.UTF-8", "BURNISH_LANG": "zh"}, "zh"),
    ],
)
def test_the_default_is_burnishs_own_setting_and_then_the_systems(monkeypatch, settings, language):
    for variable in VARIABLES:
        monkeypatch.setenv(variable, settings.get(variable, ""))
    assert current_language() == language


def test_a_chinese_windows_is_known_by_its_locale(monkeypatch):
    for variable in VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("locale.setlocale", lambda _: "Chinese (Simplified)_China.936")
    assert current_language() == "zh"


def test_one_message_speaks_either_language_on_any_thread():
    message = Message.plural("{count:,} row", "{count:,} rows", count=1)
    with speaking_in("zh"):
        assert thread_map(str, [message] * 2, threads=2) == ["1 行"] * 2
    assert str(message) == "1 row"


def test_lists_and_sentences_take_chinese_punctuation():
    with speaking_in("zh"):
        assert str(Names("甲乙")) == "“甲”、“乙”"
        assert str(Sentences([Message("None."), Message("May be repeated.")])) == "无。可重复使用。"
        assert str(Message("")) == ""


def test_only_a_value_that_is_not_chinese_is_set_off_with_spaces():
    with speaking_in("zh"):
        said = [str(Message("Opening {file}", file=name)) for name in ("一 月.csv", "may.csv")]
    assert said == ["正在打开一 月.csv", "正在打开 may.csv"]


def test_a_page_names_an_option_in_chinese():
    with speaking_in("zh"), speaking_to(Face.PAGE):
        assert str(Option("header_row", 3)) == "“表头行”选项（设为 3）"


def test_large_figures_count_in_ten_thousands():
    with speaking_in("zh"):
        figures = [
            shown(x) for x in (5_200.0, 52_000.0, 1_234_567.0, -3.2e8, 99_999_999.0, 1_234_567)
        ]
    assert figures == ["5,200", "5.2万", "123.5万", "-3.2亿", "1亿", "1,234,567"]


def test_every_help_page_is_chinese(cli):
    commands = re.findall(r"^  ([a-z]+) ", cli("--help").out, re.MULTILINE)
    assert len(commands) > 10
    for command in [*commands, "odds price", "odds implied", "odds book"]:
        page = cli(*command.split(), "--help", "--lang", "zh").out
        assert "用法" in page
        assert ENGLISH_PHRASE.findall(page.partition("\n")[2]) == []


def test_a_command_speaks_chinese_and_keeps_what_programs_rely_on(cli, tmp_path):
    cities = ["北京"] * 20 + ["上海"] * 20 + ["北京市"]
    pl.DataFrame({"城市": cities, "序": range(41)}).write_csv(file := tmp_path / "城市.csv")
    said = {
        language: cli("clean", file, "--out", tmp_path / f"{language}.csv", "--json", flag)
        for language, flag in (("zh", "--lang=zh"), ("en", "--lang=en"))
    }
    assert json.loads(said["zh"].out).keys() == json.loads(said["en"].out).keys()
    chinese, english = (pl.read_csv(tmp_path / f"{each}.changes.csv") for each in said)
    assert chinese.drop("reason").equals(english.drop("reason"))
    assert "后缀" in chinese["reason"][0]
    assert '<html lang="zh">' in next(tmp_path.glob("zh*.html")).read_text("utf-8")


def test_an_error_is_chinese(cli):
    refused = cli("clean", "没有.csv", "--out", "干净.csv", "--lang", "zh")
    assert refused.code == 2
    assert refused.err.startswith("错误：没有名为“没有.csv”的文件。")


def test_a_model_fitted_in_one_language_reports_in_the_other(tmp_path):
    rows = pl.DataFrame([{"面积": n % 23, "总价": 3.5 * (n % 23) + n % 7} for n in range(60)])
    with speaking_in("zh"):
        burnish.fit(rows, "总价", trials=1, models="linear").save(tmp_path / "m.burnish")
    model = burnish.load(tmp_path / "m.burnish")
    assert "95% interval" in model._repr_html_()
    with speaking_in("zh"):
        assert "95% 置信区间" in model._repr_html_()
