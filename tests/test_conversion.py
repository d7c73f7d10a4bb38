import tomllib

import pandas as pd
import pytest

import snnlearn as sl


def convert(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return sl.convert(tmp_path / name)


def order(design, group):
    return " ".join(sl.run(design.only(group), "rescorla_wagner").trials["trial_type"])


def test_palms_keeps_its_order_and_its_meanings(tmp_path):
    converted = convert(
        tmp_path,
        "d.rw",
        "# a comment\n@model=Rescorla Wagner\n"
        "@alpha=0.2;beta=0.25;betan=0.1;alpha_B'=0.4;gamma=0.5\n"
        "one | 2A+/2D^10 | | lambda=2/beta=0.5/B'+\n"
        "two|A+/C++|rand/4A+/4C-\n",
    )
    design = converted.design
    assert order(design, "one") == "A+ A+ D^10- D^10- B'+2"
    assert design.phases("two")[1].order == "shuffle"
    strength = sl.run(design, "rescorla_wagner").data["strength"].sel(subject=1)
    assert strength.sel(group="one", trial=5, cue="B'") == pytest.approx(0.4 * 0.5 * 2)
    assert strength.sel(group="two", trial=2, cue=["A", "C"]).to_numpy() == pytest.approx(
        [0.05, 0.1]
    )
    assert converted.lost == ("the settings gamma=0.5",)
    assert sl.Design(name="d", **tomllib.loads(converted.toml)) == design


def test_calmr_interleaves_in_blocks(tmp_path):
    table = (
        '"Group","P1","P2","P3"\n"x","4A>(US)/2B","","1#A"\n"y","!2AB(US)/2(tone)","1B>A>(US)",""\n'
    )
    converted = convert(tmp_path, "d.csv", table)
    assert order(converted.design, "x") == "A+ A+ B- A+ A+ B- A?"
    assert converted.design.groups["y"] == "shuffle 2 AB+ / 2 (tone)- | 1 B>A+ | none"
    assert any("together with its cues" in line for line in converted.lost)


@pytest.mark.parametrize(
    "text",
    [
        "group,first,second\nx,3 A+0.5,2 A? / 2 B?\ny,,1 B-\n",
        "\ufeffMy design\r\n\r\nGROUP;1;2;\r\nx;3 A+0.5;2 A?/ 2 B?;\r\n;;;\r\ny;n/a;1 B\u2212;\r\n",
        "x\t3 A+0.5\t2 A? / 2 B?\ny\t\t1 B-",
        "first,Group,second,notes,n\n3 A+0.5,x,2 A? / 2 B?,checked,12\n,y,1 B-,,9\n",
        "name,training,test\nx,3 A+0.5,2 A? / 2 B?\ny,,1 B-\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    design = convert(tmp_path, "d.csv", text).design
    assert (order(design, "x"), order(design, "y")) == ("A+0.5 A+0.5 A+0.5 A? B? A? B?", "B-")


def test_a_workbook(tmp_path):
    pd.DataFrame({"Group": ["x"], "P1": ["2A(US)"]}).to_excel(tmp_path / "d.xlsx", index=False)
    assert sl.convert(tmp_path / "d.xlsx").design.groups == {"x": "2 A+"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.rw", "g|3A+\ng|3B+", "line 2: two groups"),
        ("d.rw", "g|3A*", "line 1: '3A\\*' is not a trial"),
        ("d.rw", "@beta=x\ng|3A+", "not a number"),
        ("d.rw", "# nothing", "no groups"),
        ("d.csv", "group,p\nx,3 A+ / 3 B", "line 2, phase 1: at position 11"),
        ("d.csv", "group,p\nx,3A(US", "line 2, phase 1"),
        ("d.xlsx", "not a workbook", "not an Excel workbook"),
    ],
)
def test_mistakes_name_their_place(tmp_path, name, text, message):
    with pytest.raises(sl.InputError, match=message):
        convert(tmp_path, name, text)


def test_the_commands_convert_list_and_draw(command, tmp_path):
    (tmp_path / "d.rw").write_text('@model=Mackintosh Extended\n"=1+1|2A+|AB+')
    code, out, errors = command("convert", "d.rw")
    assert code == 0
    assert "Mackintosh Extended" in errors
    assert out.startswith(f"# {errors}")
    (tmp_path / "d.toml").write_text(out)
    listed = command("show", "d.toml", "--trials", "--timeline", "t.svg")[1]
    assert [line.split()[3] for line in listed.splitlines()[1:]] == ["A+", "A+", "AB+"]
    assert "phase 2: 1 AB+" in (tmp_path / "t.svg").read_text()
    assert tomllib.loads(command("show", "3 A+")[1])["groups"] == {"main": "3 A+"}
