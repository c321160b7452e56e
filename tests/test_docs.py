"""The examples in the docs run as they are printed, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
# The tutorial's examples build on each other, and each of the rest stands alone.
REFERENCE = [page for page in PAGES if page != TUTORIAL]


def examples(language, pages=REFERENCE):
    found = (
        (page, re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)) for page in pages
    )
    return [pytest.param(text, id=f"{page.name}-{index}") for page, texts in found for index, text in enumerate(texts)]


def run_in_shell(text, robsim_command, folder):
    programs = {"robsim": shlex.join(robsim_command), "python": f"command {shlex.quote(sys.executable)}"}
    script = "".join(f'{name}() {{ {program} "$@"; }}\n' for name, program in programs.items()) + text
    return subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("text", examples("toml"))
def test_toml(text, robsim_cli, tmp_path):
    for other in (example.values[0] for example in examples("toml")):
        for name in re.findall(r"\A# (\S+\.toml)\n", other):
            (tmp_path / name).write_text(other, encoding="utf-8")
    (tmp_path / "example.toml").write_text(text, encoding="utf-8")
    result = robsim_cli("check" if "[[motors]]" in text or '"prompt"' in text else "size", tmp_path / "example.toml")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "warning" not in result.stderr


@pytest.mark.parametrize("text", examples("python"))
def test_python(text, tmp_path):
    result = subprocess.run([sys.executable, "-c", text], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")


# The README's commands are those that build the project and start these tests.
@pytest.mark.parametrize("text", examples("sh", REFERENCE[1:]))
def test_shell(text, robsim_command, tmp_path):
    result = run_in_shell(text, robsim_command, tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_tutorial_prints_what_it_quotes(robsim_command, tmp_path):
    blocks, printed = re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL), ""
    for language, text in blocks:
        if language == "toml":
            (tmp_path / text.split()[1]).write_text(text, encoding="utf-8")
        elif language == "sh":
            result = run_in_shell(text.replace("pip install example-robot-data", ""), robsim_command, tmp_path)
            assert result.returncode == 0, result.stdout + result.stderr
            printed = result.stdout
        else:
            assert [line for line in text.splitlines() if line not in printed] == [], printed
    assert (tmp_path / "robsim-out/servo-study/cases.csv").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
