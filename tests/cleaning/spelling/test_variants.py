import polars as pl
import pytest

import burnish


@pytest.mark.parametrize(
    ("variant", "usual"),
    [
        ("NEW YORK", "New York"),
        ("New  York", "New York"),
        ("Ｎｅｗ　Ｙｏｒｋ", "New York"),
        ("NewYork", "New York"),
        ("new-york", "New York"),
        ("St Louis", "St. Louis"),
        ("U.S.A.", "USA"),
        ("yes", "Yes"),
        ("北 京", "北京"),
        ("北京(朝阳)", "北京（朝阳）"),
    ],
)
def test_a_variant_becomes_the_usual_spelling(cleaned, variant, usual):
    assert cleaned([variant, *[usual] * 5, "other"]) == [*[usual] * 6, "other"]


def test_short_values_merge_where_the_column_is_careless_of_case(cleaned):
    assert set(cleaned(["m", "f", *"MF" * 5])) == {"M", "F"}


def column(**counts):
    return [value for value, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("variant", "usual", "applied"),
    [
        ("Zurich", "Zürich", True),
        ("軟件開發", "软件开发", True),
        ("\u0421#", "C#", True),
        ("MÃ¼nchen", "München", True),
        ("Holt &amp; Weaver", "Holt & Weaver", True),
        ("O''Neill", "O'Neill", True),
        ("鍖椾含", "北京", True),
        ("Holt and Weaver", "Holt & Weaver", False),
        ("Saint Louis", "St. Louis", False),
        ("北京", "北京市", False),
        ("Acme", "Acme Ltd", False),
    ],
)
def test_a_variant_is_merged_or_suggested(lines, variant, usual, applied):
    assert lines({"x": [variant, *[usual, "other"] * 10]}) == [(variant, usual, applied)]


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ("Javascript / Typescript", "JavaScript/TypeScript"),
        ("OFallon", "O'Fallon"),
        ("18Th", "18th"),
        ("Mckay", "McKay"),
        ("Sao Paulo", "São Paulo"),
        ("Bo\u0455ton", "Boston"),
        ("New  York", "New York"),
    ],
)
def test_the_best_formed_spelling_wins_though_it_is_rarer(cleaned, worse, better):
    assert set(cleaned([*[worse] * 9, *[better] * 3], accept=True)) == {better}


@pytest.mark.parametrize(
    "cells",
    [
        column(AaBb=40, AABB=10, aabb=10),
        column(t=14, T=9, d=12, D=8),
        column(aBcDx=50, AbCdX=10, abcdx=10),
        column(吉林省=9, 吉林市=9, 吉林=2),
        column(Bình=9, Bính=2),
        column(M=20, F=20, J=20, Male=1),
        ["Georgetown", "George Town", "Bad", "Bad Company", "Paris", "Paris"],
        ["kind, and loyal"] * 60 + ["kind and loyal"] * 70,
    ],
)
def test_different_things_that_fold_together_are_not_even_suggested(lines, cells):
    assert lines({"x": cells}) == []


def test_answers_take_their_commonest_spelling(cleaned):
    assert set(cleaned(column(Yes=20, Y=3, 是=2, No=20, n=1))) == {"Yes", "No"}
    assert set(cleaned(column(男=20, M=3, 女=20, female=1))) == {"男", "女"}


def test_a_variant_whose_rows_differ_is_left_alone(lines):
    table = {"town": column(Newcastle=3) + ["New Castle", "Leeds"] * 20}
    table["state"] = ["WY"] * 3 + ["PA", "AL"] * 20
    assert lines(table) == []


def test_people_keep_their_inner_capitals_and_accents(lines):
    names = column(MacDonald=9, Macdonald=2, Sánchez=9, Sanchez=2)
    assert lines({"nameLast": names}) == []


def test_two_values_that_are_each_used_once_are_only_suggested(lines):
    assert lines({"x": ["anna", "Anna", "Bo", "Cy"]}) == [("anna", "Anna", False)]


def test_among_many_places_a_space_is_only_suggested(lines):
    towns = [f"Town {n}" for n in range(120)] * 4 + ["Glendale"] * 9 + ["Glen Dale"]
    assert lines({"x": towns}) == [("Glen Dale", "Glendale", False)]


def test_an_entity_that_was_escaped_again_is_restored(cleaned):
    assert cleaned(["A &amp;amp;amp; B", "It&amp;#39;s", "R&D;"]) == ["A & B", "It's", "R&D;"]


@pytest.mark.parametrize(
    ("worse", "cells", "better"),
    [
        ("Rhode island", 1, "Rhode Island"),
        ("Universidad De Manila", 1, "Universidad de Manila"),
        ("商务中心b座", 1, "商务中心B座"),
        ("Director Of Education", 2, "Director of Education"),
        ("601 E Street Nw", 4, "601 E Street NW"),
        ("HTTP://example.org", 6, "http://example.org"),
        ("Health &Safety", 2, "Health & Safety"),
        ("Kohls", 2, "Kohl's"),
        ("NYC doe", 2, "NYC DOE"),
        ("Daw Books", 3, "DAW Books"),
        ("IOS 17", 2, "iOS 17"),
        ("Bell, Anthea.", 9, "Bell, Anthea"),
        ("Javascript开发", 9, "JavaScript开发"),
        ("Chicken.Com", 3, "Chicken.com"),
        ("Postgresql", 9, "PostgreSQL"),
        ("PHD", 9, "PhD"),
        ("Pittsburgh Sd", 3, "Pittsburgh SD"),
        ("Html / Css", 9, "HTML/CSS"),
        ("C / C++", 3, "C/C++"),
        ("新老包装随机发货", 5, "新老包装，随机发货"),
        ("张 三", 9, "张三"),
        ("City i VTEC", 9, "City i-VTEC"),
        ("路遥著 ， 新经典出品", 1, "路遥著，新经典出品"),
        ("H.Hamilton", 3, "H. Hamilton"),
        ("Occupied Palestinian territories", 5, "Occupied Palestinian Territories"),
        ("wave blaster", 2, "Wave Blaster"),
        ("Port au Prince", 4, "Port-au-Prince"),
        ("英华达(上海)科技", 3, "英华达（上海）科技"),
        (".net开发工程师", 20, ".NET开发工程师"),
    ],
)
def test_a_single_well_formed_cell_wins(cleaned, worse, cells, better):
    assert set(cleaned([*[worse] * cells, better], accept=True)) == {better}


def test_a_stray_possessive_does_not_rename_a_firm(cleaned):
    cells = ["PHILIP'S LIGHTING", *["PHILIPS LIGHTING"] * 12]
    assert cleaned(cells) == cells
    assert set(cleaned(cells, accept=True)) == {"PHILIPS LIGHTING"}


def test_a_hyphenated_name_is_not_made_a_list(cleaned):
    cells = ["Trinidad-Tobago", *["Trinidad, Tobago", "Peru"] * 6]
    assert cleaned(cells) == cells


def test_a_latin_word_among_chinese_takes_the_columns_case(cleaned):
    cells = [*["Python工程师"] * 30, *["python爬虫"] * 9, "Python爬虫"]
    assert set(cleaned(cells)) == {"Python工程师", "Python爬虫"}


@pytest.mark.parametrize(
    "counts",
    [
        {"Polish": 30, "polish": 12, "wax": 20, "German": 30},
        {"学历：硕士/": 3, "学历：/硕士": 80, "学历：本科/": 50},
        {"US": 30, "us": 12, "them": 20},
        {"AA": 50, "Aa": 9, "aa": 2, "BB": 40, "Bb": 3},
    ],
)
def test_case_or_a_slash_that_makes_another_meaning_is_not_even_suggested(lines, counts):
    assert lines({"x": [word for word, count in counts.items() for _ in range(count)]}) == []


def test_such_a_word_merges_where_its_column_is_careless_and_a_lone_one_is_suggested(lines):
    tidy = ["Polish", "German"] * 30
    assert lines({"x": [*tidy, "polish"]}) == [("polish", "Polish", False)]
    assert lines({"x": [*tidy, "polish", "german"]})[0] == ("polish", "Polish", True)


def test_a_brand_with_inner_capitals_does_not_make_case_meaningful(cleaned):
    assert set(cleaned(column(MySQL=40, mysql=3, Oracle=30))) == {"MySQL", "Oracle"}


@pytest.mark.parametrize(("usual", "shouted"), [("Main St", "Main ST"), ("per kg", "per KG")])
def test_capitals_of_a_shortened_word_are_no_acronym(cleaned, usual, shouted):
    assert set(cleaned([usual] * 9 + [shouted])) == {usual}


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("john.smith@a.com", "johnsmith@a.com"),
        ("a.com/x-y", "a.com/xy"),
        ("well", "we'll"),
    ],
)
def test_marks_that_make_another_thing_stay(lines, usual, other):
    assert lines({"x": [usual] * 20 + [other] * 2 + ["New-York", *["New York"] * 9]}) == [
        ("New-York", "New York", True)
    ]


def test_an_everyday_word_is_not_given_accents_unasked(lines):
    assert set(lines({"x": ["résumé"] * 9 + ["resume"] * 2})) == {("resume", "résumé", False)}


def test_a_comma_between_chinese_clauses_is_not_dropped(cleaned):
    cells = ["满2件,送赠品"] * 40 + ["满2件送赠品"] * 10
    assert set(cleaned(cells, accept=True)) == {"满2件,送赠品"}


def test_where_spaces_part_chinese_phrases_the_commoner_spelling_wins(cleaned):
    slogans = ["正宗牛栏山 地道北京味", "天猫自营 百城次日达", "如需礼袋 请拍整箱"]
    assert set(cleaned([*slogans * 9, "正宗牛栏山地道北京味"])) == set(slogans)


def test_surnames_keep_the_apostrophe_of_their_romanisation(lines):
    assert lines({"Surname": ["T'ien", "Tien", "Ts'ai", "Tsai"] * 9}) == []


def test_comments_keep_their_own_punctuation(lines):
    comments = ["我也是", "我也是", "我也是。", "好看好看", "好看，好看", "不错", "一般", "还行"]
    assert lines({"x": comments}) == []


def test_a_space_inside_a_chinese_amount_loses(cleaned):
    cells = ["100 万元 人民币", "20 万元 美元", "5 万元 港币"] * 9 + ["100万元人民币"]
    assert cleaned(cells)[0] == "100万元人民币"


def test_among_rare_values_only_a_space_that_pads_chinese_is_dropped_unasked(lines):
    found = lines({"x": ["看着不错 还没用", "看着不错还没用", "张 三", "张三", "一般", "还行"]})
    assert found == [("看着不错 还没用", "看着不错还没用", False), ("张 三", "张三", True)]


@pytest.mark.parametrize(
    ("rare", "usual"), [("小学（初中）英语老师", "小学初中英语老师"), ("24个月", "24个月。")]
)
def test_parting_chinese_in_other_places_is_only_suggested(lines, rare, usual):
    assert lines({"x": [usual] * 9 + [rare]}) == [(rare, usual, False)]


def test_among_names_a_rarer_spelling_wins_unasked_only_over_a_fault(lines):
    others = [f"Firm {letter}" for letter in "ABCDEFGH"]
    found = lines({"x": ["PENCIL", "PENCIL", "Pencil", "18Th St", "18Th St", "18th St", *others]})
    assert set(found) == {("PENCIL", "Pencil", False), ("18Th St", "18th St", True)}


def test_the_case_of_a_letter_among_many_codes_is_only_suggested(lines):
    found = lines({"x": [*"ABCDEFGHJKLM"] * 9 + ["a", "c"]})
    assert found == [("a", "A", False), ("c", "C", False)]


def test_one_shouted_cell_does_not_set_the_style(cleaned):
    assert set(cleaned(["on the way"] * 4 + ["ON THE WAY"])) == {"on the way"}


def test_a_list_of_directions_is_not_their_compound(lines):
    table = {"facing": ["东南"] * 25 + ["东 南"] * 9 + ["南 西 北"] * 40 + ["南 西北"] * 2}
    assert lines(table) == []
    recipe = burnish.clean(pl.DataFrame({"facing": ["东南"] * 9})).recipe
    assert burnish.clean({"facing": "东 南"}, recipe=recipe).table.item() == "东 南"


@pytest.mark.parametrize(
    ("rare", "usual"), [("South Korea", "SouthKorea"), ("Mary (Ann)", "Mary Ann")]
)
def test_losing_a_space_or_brackets_is_only_suggested(lines, rare, usual):
    assert lines({"x": [usual] * 30 + [rare]}) == [(rare, usual, False)]


def test_a_column_in_small_letters_keeps_them(cleaned):
    assert cleaned(["Rowan", "rowan", "ann", "bo", "cy"], accept=True)[0] == "rowan"


def test_the_stop_of_a_word_with_no_vowel_is_no_stray(cleaned):
    assert set(cleaned(["Wm."] * 9 + ["Wm"] * 2)) == {"Wm."}


@pytest.mark.parametrize(("rare", "usual"), [("Core m7", "Core M7"), ("vanille", "vanillé")])
def test_a_tie_that_only_taste_settles_is_suggested(lines, rare, usual):
    assert lines({"x": ["Oak"] * 30 + [rare, usual]}) == [(rare, usual, False)]


def test_a_category_that_is_evenly_split_by_case_is_merged(lines):
    assert set(lines({"wood": ["Oak", "OAK", "Elm"] * 4})) == {("OAK", "Oak", True)}


def test_lists_with_other_items_stay_apart(lines):
    assert lines({"tags": ["['备份还原']"] * 9 + ["['备份', '还原']"]}) == []


def test_a_narrow_comma_is_no_fault_where_it_is_the_style(cleaned):
    fields = ["金融,游戏", "硬件,教育", "电子商务,数据服务"]
    assert set(cleaned([*fields * 9, "金融、游戏"])) == set(fields)


def test_in_a_list_of_words_an_accent_makes_another_word(lines):
    assert lines({"word": ["ano", "año", "esta", "está", "casa"]}) == []


def test_a_rare_inner_capital_does_not_win_unasked(lines):
    assert lines({"x": ["Oak"] * 30 + ["oppy", "oppy", "oPpy"]})[0] == ("oppy", "oPpy", False)
