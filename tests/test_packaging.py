"""The wheel holds the whole product, and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
NOT_SHIPPED = {"tests", "docs", "bench", "acceptance"}
LEFTOVERS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")


def run(*command, cwd, **env):
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": "", **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def product_files(tree):
    """Give every file in a folder that is not tests or docs, and the modules at the top."""
    files = [path.relative_to(tree) for path in tree.rglob("*") if path.is_file()]
    return {
        f"criteria_review/{path.as_posix()}"
        for path in files
        if (path.parts[0] != "examples" or path.parts[1] == "storefront")
        and (path.parts[0] not in NOT_SHIPPED if len(path.parts) > 1 else path.suffix == ".py")
    } | {
        f"criteria_review/{path.as_posix()}"
        for path in files
        if path.is_relative_to("docs/standard")
    }


def install(wheel, folder):
    """Install into a new environment that borrows our dependencies, and give its bin folder."""
    venv.create(folder, symlinks=True)
    python = folder / "bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check"]
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=folder)
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays unseen.
    (site_packages,) = folder.glob("lib/python*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


# One test, because parallel workers would each build a shared fixture again.
def test_the_wheel_is_complete_and_runs_outside_the_checkout(tmp_path):
    tree = shutil.copytree(ROOT, tmp_path / "tree", ignore=LEFTOVERS)
    expected = product_files(tree)
    assert "criteria_review/examples/storefront/acceptance/cart.md" in expected
    # This makes an sdist and then the wheel from that, which proves both.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=tree)
    shutil.rmtree(tree)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == expected
    top = {name for name in shipped if name.count("/") == 1}
    assert top == {"criteria_review/__init__.py", "criteria_review/__main__.py"}

    programs = install(wheel, tmp_path / "environment")
    command = programs / "criteria-review"
    locate = "import criteria_review; print(criteria_review.__file__)"
    assert run(programs / "python", "-c", locate, cwd=tmp_path).startswith(str(programs.parent))
    assert wheel.name.split("-")[1] in run(command, "version", cwd=tmp_path)
    demo = Path(run(command, "demo", "--no-open", cwd=tmp_path, TMPDIR=str(tmp_path)).strip())
    assert demo.is_relative_to(tmp_path) and (demo / ".gitignore").is_file()
    assert json.loads(run(command, "list", "--json", cwd=demo))["total"] >= 30
