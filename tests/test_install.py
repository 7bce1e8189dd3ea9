"""An installed copy plays, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from urllib.request import urlopen

import pytest

from stack import eventually, sideman
from support import ROOT


def run(*words):
    subprocess.run(list(map(str, words)), check=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_plays_its_bundled_patch(home, tmp_path, route):
    clone, environment = tmp_path / "clone", tmp_path / "environment"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    pip = sys.executable, "-m", "pip", "--quiet"
    if route == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, clone)
        (package,) = tmp_path.glob("*.whl")
    else:
        git = "git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "copy"]):
            run(*git, *words, *["--quiet"] * (words[0] != "add"))
        package = f"git+{clone.as_uri()}"

    venv.create(environment)
    run(*pip, "--python", environment, "install", "--no-deps", package)
    shutil.rmtree(clone)
    (installed,) = environment.glob("lib/*/site-packages")
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == ["sideman"]
    # It borrows this environment's libraries, but not the editable install among them.
    (installed / "libraries.pth").write_text(sysconfig.get_path("purelib"))

    command = [environment / "bin" / "sideman"]
    home.play(command=command)
    eventually(lambda: home.status()["peak_db"] > -40)
    assert home.status()["file"].startswith(str(environment))
    with urlopen(f"{home.status()['panel']['url']}%20panel/main.js") as script:
        assert script.read() == (ROOT / "bridges" / "web" / "panel" / "main.js").read_bytes()
    assert sideman("load", "keys", command=command).returncode == 0
