"""The package as a whole: its wheel, its imports, its cache, its examples and its docs."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("cli", "data", "envs", "training", "wrappers")


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_holds_every_source_and_data_file(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {
        f"cogzoo/{path.relative_to(tmp_path)}" for path in tmp_path.rglob("*") if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    python("-m", "build", "--wheel", cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("cogzoo/")} == expected


def test_the_envs_and_a_bots_evaluation_never_import_torch():
    program = (
        "import sys, cogzoo.envs, cogzoo.wrappers, cogzoo.training\n"
        "print({'torch', 'rich', 'safetensors'} & set(sys.modules))\n"
        "cogzoo.training.evaluate('rumor', 'gossip', games=2)\n"
        "print('torch' in sys.modules)"
    )
    assert python("-c", program).split() == ["set()", "False"]


def test_the_cache_is_used_until_any_compiled_source_changes(tmp_path):
    (tmp_path / "toy.py").write_text(
        "from cogzoo.envs.compiling import compile_kernel, compiled\n"
        "from helper import answer\n"
        "@compiled\n"
        "def rule():\n"
        "    return answer()\n"
        "def loop_over(function):\n"
        "    def loop():\n"
        "        return function()\n"
        "    return loop\n"
        "print('answer', compile_kernel(loop_over(rule))())\n"
    )

    def run(answer):
        header = "from cogzoo.envs.compiling import compiled\n@compiled\n"
        (tmp_path / "helper.py").write_text(f"{header}def answer():\n    return {answer}\n")
        output = python("-B", "toy.py", cwd=tmp_path, env={**os.environ, "NUMBA_DEBUG_CACHE": "1"})
        return output.split()[-1], "data loaded" in output

    assert [run(1), run(1), run(2)] == [("1", False), ("1", True), ("2", False)]


@pytest.mark.parametrize(
    ("name", "arguments", "printed"),
    [
        ("random_play", [], "Result(impostor=4"),
        ("rumor_policy", [], "honest_vs_mimic-v1"),
        ("sb3_self_play", ["1000"], "impostor_vs_miner-v1"),
        ("grid_training", ["2000", "20"], "random play"),
    ],
)
def test_examples_run(name, arguments, printed, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_each_pages_code_runs_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        exec(block, names)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()


def test_the_docs_list_todays_indices():
    indices = runpy.run_path(str(ROOT / "docs" / "indices.py"))
    for page, text in indices["pages"]().items():
        assert page.read_text("utf-8") == text, "run make docs"
