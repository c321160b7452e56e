"""The examples in the docs run as they are printed, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language, pages=PAGES):
    found = (
        (page, re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)) for page in pages
    )
    return [pytest.param(text, id=f"{page.name}-{index}") for page, texts in found for index, text in enumerate(texts)]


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
@pytest.mark.parametrize("text", examples("sh", PAGES[1:]))
def test_shell(text, robsim_command, tmp_path):
    script = f'robsim() {{ {shlex.join(robsim_command)} "$@"; }}\n{text}'
    result = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall("^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
