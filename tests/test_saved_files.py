"""Files as spreadsheets and Windows save them give the same result as clean ones."""

import pytest
import robsim
from conftest import SCENARIOS

CLEAN = "time [s],waist [deg],elbow [deg]\n0,0,0\n0.75,20.5,-10\n1.5,45,-30.25\n"
FOLLOW = '[robots.arm]\nmodel = "arm3.urdf"\n[[task]]\ndo = "follow"\nfile = "path.csv"'
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def figures(file):
    return robsim.size(file).summary["robots"]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        SEMICOLONS.encode(),
        ("sep=;\nBench test, 3 May;;\n;;\n" + SEMICOLONS.replace("\n", ";\n\n")).encode(),
        CLEAN.replace("[deg]", "(°)").title().replace("[S]", "[s]").encode("cp1252"),
        CLEAN.upper().encode(),
        CLEAN.replace("time [s]", '"time\n[s]"')
        .replace("waist [deg]", '"waist, deg"')
        .replace(" [deg]", " in deg")
        .encode(),
        CLEAN.replace("time [s],waist [deg],elbow [deg]", "t,waist,elbow\n,deg,deg").encode(),
        CLEAN.replace("time [s],waist [deg],elbow [deg]", "t, waist, elbow\ns, deg, deg").encode(),
        CLEAN.replace("20.5", '"20,5"').replace("-10", "−10").encode(),
        ("# " + CLEAN.replace(",", "   ")).encode(),
        CLEAN.replace("time [s]", "time_s").replace(" [deg]", "_deg").encode(),
    ],
)
def test_trajectories(scenario, tmp_path, saved):
    (tmp_path / "path.csv").write_text(CLEAN)
    expected = figures(scenario(FOLLOW))
    (tmp_path / "path.csv").write_bytes(saved)
    assert figures(scenario(FOLLOW)) == expected


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        (CLEAN.replace(".", ","), "separate the cells by semicolons"),
        (CLEAN.replace("0.75", "#N/A"), "`#N/A` is not a number"),
        ("Angles in degrees\n" + CLEAN.replace(" [deg]", ""), "speaks of `degrees`"),
        (CLEAN.replace(" [deg]", "").replace("\n", "\ns,deg,\n", 1), "may or may not share `deg`"),
        (CLEAN.replace("\n", "\ns,rad,deg\n", 1), "by its heading, but in `rad`"),
        (SEMICOLONS.replace("1,5", "1.500"), "could be 1.500 or 1500"),
        (CLEAN.replace("1.5", "0.75"), "time must rise"),
        (CLEAN.replace("20.5", ""), "path.csv:3:1: error: column `waist`: this row has no value"),
        (CLEAN.replace("waist [deg]", "waist [mm]"), "`mm` measures a length"),
        (CLEAN.split("\n", 1)[1], "no header"),
        (CLEAN.replace("45", '"1,045"'), "could be"),
    ],
)
def test_ambiguous_trajectories_are_refused(scenario, tmp_path, saved, words):
    (tmp_path / "path.csv").write_text(saved)
    with pytest.raises(robsim.InputError, match=words):
        figures(scenario(FOLLOW))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_scenarios_and_robots(tmp_path, encoding):
    text = (SCENARIOS / "arm-loads.toml").read_text().replace(" deg", "°").replace("[[task]]", "[[Task]]")
    text = text.replace("move_joints", "Move_Joints").replace("arm3.urdf", "ARM3.urdf").replace("3 kg", "3,0 KG")
    text = text.replace("shoulder", "SHOULDER").replace("flange", "Flange").replace("tool = ", "tool\u00a0= ")
    (tmp_path / "job.toml").write_text(text, encoding=encoding, newline="\r\n")
    (tmp_path / "arm3.urdf").write_text((SCENARIOS / "arm3.urdf").read_text(), encoding=encoding, newline="\r\n")
    assert figures(tmp_path / "job.toml") == figures(SCENARIOS / "arm-loads.toml")
