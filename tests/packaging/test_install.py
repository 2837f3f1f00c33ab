"""Real installs, outside the checkout, on a PATH that has no other git-ranex."""

import os
import shutil
import sys
import tarfile
import zipfile

import pytest

from support.programs import need
from support.world import Clone

INSTALLERS = ("venv", "pipx", "uv")
PAGE = "gate changes on signed proof"


class Machine(Clone):
    def __init__(self, world, home, monkeypatch, tools):
        super().__init__(world, home)
        self.monkeypatch, self.tools = monkeypatch, tools
        self.venv = home / "an env"
        self.python = os.path.realpath(sys.executable)

    def must(self, *argv):
        done = self.call(*argv)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def activate(self, venv):
        self.monkeypatch.setenv("PATH", str(venv / "bin"), prepend=os.pathsep)

    def install(self, installer, *what):
        """A second call upgrades."""
        if installer == "venv":
            self.must(self.python, "-m", "venv", "--without-pip", self.venv)
            python = self.venv / "bin/python"
            self.must(sys.executable, "-m", "pip", "--python", python, "install", *what)
            self.activate(self.venv)
        elif installer == "user":
            # The interpreter outside any venv need not have a pip of its own.
            pip = next(self.tools["wheelhouse"].glob("pip-*.whl")) / "pip"
            self.monkeypatch.setenv("PIP_BREAK_SYSTEM_PACKAGES", "1")
            self.must(self.python, pip, "install", "--user", "--ignore-installed", *what)
        elif installer == "pipx":
            self.must(self.tools["pipx"], "install", "--force", *what)
        else:
            self.must(self.tools["uv"], "tool", "install", "--force", *what)

    def has_man_page(self):
        return PAGE in self.call("git", "ranex", "--help").stdout


@pytest.fixture
def machine(release, world, home, monkeypatch):
    tools = {"pipx": need("pipx"), "uv": need("uv"), "wheelhouse": release.wheelhouse}
    folders = [
        folder
        for folder in os.get_exec_path()
        if not shutil.which("git-ranex", path=folder) and not shutil.which("uv", path=folder)
    ]
    for name in list(os.environ):
        if name.startswith(("PIPX_", "UV_", "PYTHON", "MAN", "VIRTUAL_ENV")):
            monkeypatch.delenv(name)
    settings = {
        "PATH": os.pathsep.join([str(home / ".local/bin"), *folders]),
        "PIP_NO_INDEX": "1",
        "PIP_NO_COMPILE": "0",  # pip reads this one inverted
        "PIP_FIND_LINKS": release.wheelhouse,
        "PIPX_DEFAULT_BACKEND": "pip",
        "UV_PYTHON": os.path.realpath(sys.executable),
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_CONFIG_FILE": home / "uv.toml",
    }
    (home / "uv.toml").write_text(f"no-index = true\nfind-links = ['{release.wheelhouse}']\n")
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    assert not shutil.which("git-ranex")
    return Machine(world, home, monkeypatch, tools)


def gates(clone, text):
    clone.commit({"state.txt": f"good {text}\n"})
    assert "NOT_PROVEN" in clone.blocked()
    clone.ranex("run")
    clone.lands()
    assert clone.world.remote.git("rev-parse", "main") == clone.git("rev-parse", "HEAD")


def test_the_wheel_holds_every_shipped_file_and_nothing_else(release):
    with zipfile.ZipFile(release.wheel) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    tracked = Clone(None, release.source).git("ls-files").splitlines()
    folders = ("ranex_git/", "schemas/", "hooks/", "completions/")
    inside = {
        "ranex_git/" + name.removeprefix("ranex_git/")
        for name in tracked
        if name.startswith(folders)
    }
    assert {name for name in names if name.startswith("ranex_git/")} == inside
    for name in ("kernel/rules.pl", "render/templates/base.html", "hooks/shim.sh", "py.typed"):
        assert f"ranex_git/{name}" in inside
    assert {name.partition(".data/data/")[2] for name in names - inside} == {
        "share/man/man1/git-ranex.1",
        "share/bash-completion/completions/git-ranex",
        "share/zsh/site-functions/_git-ranex",
        "share/fish/vendor_completions.d/git-ranex.fish",
    }


def test_the_sdist_holds_the_tests_and_docs(release):
    with tarfile.open(release.sdist) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert {"tests/conftest.py", "docs/install.md", "man/git-ranex.1"} <= names


@pytest.mark.parametrize("installer", INSTALLERS)
def test_an_install_from_a_git_url_gates_a_push(machine, release, world, installer):
    machine.install(installer, f"git+{release.source.as_uri()}")
    gates(world.gated(), "from a URL")


@pytest.mark.parametrize("installer", [*INSTALLERS, "user"])
def test_a_wheel_gates_a_push_before_and_after_an_upgrade(machine, release, world, installer):
    machine.install(installer, release.wheel)
    clone = world.gated()
    gates(clone, "from a wheel")
    assert "<html" in clone.ranex("explain", "--format", "html").stdout
    assert "_git_ranex" in clone.ranex("completion", "bash").stdout
    machine.install(installer, release.later_wheel)
    assert "999.0" in clone.ranex("--version").stdout
    gates(clone, "upgraded")


@pytest.mark.parametrize("installer", [*INSTALLERS, "user"])
def test_git_finds_the_man_page(machine, release, home, installer):
    need("man")
    machine.install(installer, release.wheel)
    if installer == "uv":  # it links only programs, so this is the step in docs/install.md
        (home / ".local/share/man/man1").mkdir(parents=True, exist_ok=True)
        page = machine.must(machine.tools["uv"], "tool", "dir") + "/git-ranex/share/man/man1"
        machine.must("ln", "-sf", f"{page}/git-ranex.1", home / ".local/share/man/man1")
    assert machine.has_man_page()


@pytest.mark.parametrize("fate", ["moved", "deleted"])
def test_hooks_block_with_the_fix_once_the_environment_is_gone(machine, release, world, fate):
    machine.install("venv", release.wheel)
    clone = world.gated()
    clone.commit({"state.txt": "good, and proven\n"})
    clone.ranex("run")
    if fate == "moved":
        machine.activate(machine.venv.rename(machine.venv.with_name("moved")))
    else:
        shutil.rmtree(machine.venv)
    assert "fix: install git-ranex again" in clone.blocked()

    machine.monkeypatch.setenv("PATH", os.environ["PATH"].partition(os.pathsep)[2])
    machine.install("uv", release.wheel)
    clone.lands()
    gates(clone, "found on PATH")


def test_a_hook_works_without_its_environment_on_path(machine, release, world):
    path = os.environ["PATH"]
    machine.install("venv", release.wheel)
    clone = world.gated()
    clone.commit({"state.txt": "good, from an editor\n"})
    assert "NOT_PROVEN" in clone.blocked(env={"PATH": path})
    clone.ranex("run")
    clone.lands(env={"PATH": path})


def test_an_editable_install_reads_the_checkout_and_keeps_no_copy(machine, release, tmp_path):
    source = shutil.copytree(release.source, tmp_path / "checkout")
    machine.install("venv", "-e", source)
    assert not list(machine.venv.glob("lib/*/site-packages/ranex_git"))
    for folder, name in (("schemas", "policy.schema.json"), ("hooks", "shim.sh")):
        (source / folder / name).write_text("edited")
        code = f"from ranex_git.resources import shipped; print(shipped{folder, name}.decode())"
        assert machine.must("python", "-c", code) == "edited"
