"""The working files are fixed, the commit is broken, and a toolchain points at the former."""

import sys
import sysconfig
import venv

import pytest

from ranex_git.errors import CouldNotRun

from support.programs import need

TEST = "from shop import PRICE\ndef test_price(): assert PRICE == 2\n"
IMPORT = "-c 'import shop; assert shop.PRICE == 2'"
# The shape of what setuptools installs when a package's folder is not named like the package.
FINDER = """\
import sys
from importlib.util import spec_from_file_location
MAPPING = {{'shop': {package!r}}}
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
"""


def install(bench, folder, style="pth"):
    """A virtual environment with pytest, and the working files installed as editable."""
    bench.clone.commit(
        {"src/shop/__init__.py": "PRICE = 1\n", "test_shop.py": TEST, ".gitignore": ".venv\n*.pyc"}
    )
    bench.clone.write({"src/shop/__init__.py": "PRICE = 2\n"})
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "tools.pth").write_text(sysconfig.get_path("purelib"))
    (folder / "bin/pytest").write_text(
        f"#!{folder}/bin/python\nimport sys, pytest\nsys.exit(pytest.main())\n"
    )
    (folder / "bin/pytest").chmod(0o755)
    package = bench.clone.path / "src/shop"
    if style == "pth":
        (site / "__editable__.shop.pth").write_text(f"{package.parent}\n")
    elif style == "finder":
        (site / "__editable___shop_finder.py").write_text(FINDER.format(package=str(package)))
        (site / "__editable__.shop.pth").write_text("import __editable___shop_finder\n")
    else:
        (site / "shop").symlink_to(package)
    assert bench.clone.call("sh", "-c", f"{folder}/bin/python {IMPORT}").returncode == 0
    return folder / "bin"


def passes(bench, script, **options):
    try:
        return bench.run(script, **options).exit == 0
    except CouldNotRun:
        return False


@pytest.mark.parametrize("style", ["pth", "finder", "symlink"])
def test_an_active_environment_outside(bench, isolation, tmp_path, monkeypatch, style):
    monkeypatch.setenv("PATH", str(install(bench, tmp_path / "env", style)), prepend=":")
    if isolation == "sandboxed":
        assert b"assert 1 == 2" in bench.run("pytest -q").log
        bench.clone.commit()
        bench.clone.write({"src/shop/__init__.py": "PRICE = 3\n"})
        assert "1 passed" in bench.out("pytest -q")
    else:
        error = bench.refused("pytest -q || true")
        assert "src/shop" in error.message and "setup" in error.fix


@pytest.mark.parametrize("where", ["work/.venv", "env"])
def test_no_way_of_starting_it_passes(bench, isolation, tmp_path, monkeypatch, where):
    programs = install(bench, tmp_path / where)
    monkeypatch.setenv("PATH", str(programs), prepend=":")
    scripts = {
        "override.sh": "PYTHONPATH=. pytest -q",
        "isolated.sh": "python -I -m pytest -q",
        "inline.sh": f"python -I {IMPORT}",
        "flags.sh": f"python -X dev -B -sE {IMPORT}",
        "piped.sh": f"echo {IMPORT.removeprefix('-c')} | python -I",
        "absolute.sh": f"{programs}/python {IMPORT}",
    }
    bench.clone.write(scripts)
    bench.clone.git("add", *scripts)
    bench.clone.git("commit", "-qm", "Scripts")
    ways = [f"sh {name}" for name in scripts] + [
        f"python {IMPORT}",
        f"python -I {IMPORT}",
        f"{programs}/python -I {IMPORT}",
        f"PYTHONPATH= {programs}/python {IMPORT}",
        f"env -i {programs}/python {IMPORT}",
    ]
    assert [way for way in ways if passes(bench, way)] == []


def test_an_environment_that_is_not_on_path(bench, isolation, tmp_path):
    programs = install(bench, tmp_path / "env", "finder")
    (tmp_path / "manager").write_text(f'exec {programs}/python "$@"\n')
    assert not passes(bench, f"sh {tmp_path}/manager {IMPORT}")


def test_an_environment_that_only_a_script_names(bench, isolation, home):
    programs = install(bench, home / "env")
    need("make")
    scripts = {
        "isolated.sh": f"{programs}/python -I {IMPORT}",
        "activate.sh": f". ~/env/bin/activate; PYTHONPATH=. python {IMPORT}",
        "quoted.sh": f'"$HOME"/env/bin/python -E {IMPORT}',
        "outer.sh": "sh ./isolated.sh",
        "Makefile": f"ENV = $(HOME)/env\ntest:\n\tPYTHONPATH=. $(ENV)/bin/python {IMPORT}\n",
        "harmless.sh": f"PYTHONPATH=. {sys.executable} -I -c pass",
    }
    bench.clone.write(scripts)
    bench.clone.git("add", *scripts)
    bench.clone.git("commit", "-qm", "Scripts")
    ways = [f"sh {name}" for name in scripts if name.endswith(".sh")]
    ways += ["make", f"~/env/bin/python -I {IMPORT}", f"PYTHONPATH= $HOME/env/bin/python {IMPORT}"]
    assert all(bench.clone.call("sh", "-c", way).returncode == 0 for way in ways)
    assert [way for way in ways if passes(bench, way)] == ["sh harmless.sh"]


@pytest.mark.parametrize(("name", "on_path"), [("my env", True), ("env,2", False)])
def test_an_environment_with_an_odd_path(bench, isolation, tmp_path, monkeypatch, name, on_path):
    programs = tmp_path / name / "bin"
    install(bench, tmp_path / "env").parent.rename(programs.parent)
    if on_path:
        monkeypatch.setenv("PATH", str(programs), prepend=":")
    way = f"'{programs}/python' -I {IMPORT}"
    assert bench.clone.call("sh", "-c", way).returncode == 0
    assert not passes(bench, way)


def test_an_environment_that_points_at_another_checkout(bench, isolation, tmp_path):
    programs = install(bench, tmp_path / "env")
    bench.clone.commit()
    setup = f"echo $PWD/src > $(echo {tmp_path}/env/lib/*/site*/__editable__*)"
    assert passes(bench, f"{programs}/python {IMPORT}", name="other", setup=setup)
    assert not passes(bench, f"{programs}/python {IMPORT}", rev="HEAD~")


def test_no_false_alarm(bench, isolation, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install(bench, tmp_path / "env")), prepend=":")
    bench.clone.commit()
    assert bench.out("grep good state.txt") == "good"
    assert bench.out("python -c 'import json; print(1)'") == "1"
    bench.clone.commit({"probe.sh": "python -Ic 'import sys; print(sys.argv[1:])' -I 'a b'"})
    assert bench.out("sh probe.sh") == "['-I', 'a b']"
    assert bench.out(f"PYTHONPATH=src python {IMPORT}") == ""
    own = "python -m venv --without-pip .venv; echo $PWD/src > $(echo .venv/lib/*/site*)/shop.pth"
    assert bench.out(f".venv/bin/python -I {IMPORT}", setup=own) == ""


def test_uv_with_its_own_environment(bench, isolation, tmp_path, monkeypatch):
    need("uv")
    monkeypatch.setenv("PATH", str(install(bench, tmp_path / "env")), prepend=":")
    project = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.11'\n"
    bench.clone.commit({"pyproject.toml": project})
    assert bench.out("uv run -q --offline python -c 'print(1)'") == "1"


def test_the_environments_own_sitecustomize_still_loads(bench, unsandboxed):
    bench.clone.commit({"hooks/sitecustomize.py": "print('mine')\n"})
    assert bench.out((sys.executable, "-c", ""), env=("PYTHONPATH=hooks",)) == "mine"


@pytest.fixture
def linked(bench, tmp_path, monkeypatch):
    """The working files are a package that `npm link` has installed."""
    need("npm")
    manifest = '{"name": "shop", "version": "1.0.0", "bin": {"shop": "index.js"}}'
    program = "#!/usr/bin/env node\nprocess.exit({})\n"
    bench.clone.write({"package.json": manifest, "index.js": program.format(1)})
    (bench.clone.path / "index.js").chmod(0o755)
    bench.clone.commit()
    bench.clone.write({"index.js": program.format(0)})
    prefix = tmp_path / "global"
    (prefix / "lib").mkdir(parents=True)
    flags = ("--offline", "--no-audit", "--no-update-notifier")
    done = bench.clone.call("npm", "link", *flags, env={"npm_config_prefix": str(prefix)})
    assert done.returncode == 0, done.stderr
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    assert bench.clone.call("shop").returncode == 0
    return prefix


def test_npm_link(bench, linked, isolation):
    assert not passes(bench, "shop")
    setup = f"mkdir node_modules; ln -s {linked}/lib/node_modules/shop node_modules"
    assert not passes(bench, "node -e 'require(\"shop\")'", setup=setup)
    assert passes(bench, "node -e 1")


def test_a_committed_link_to_the_working_files(bench, isolation):
    (bench.clone.path / "link").symlink_to(bench.clone.path / "state.txt")
    bench.clone.commit()
    assert not passes(bench, "cat link")
    assert passes(bench, "cat state.txt", rev="HEAD~")
