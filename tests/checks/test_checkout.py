import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ranex_git.checks.execute import execute

from support.programs import need, use_newest_git

FILES = "find . -path ./.git -prune -o ! -name . -print | LC_ALL=C sort"


def snapshot(folder):
    return {p: (p.lstat().st_mtime_ns, p.lstat().st_size) for p in folder.rglob("*")}


def test_the_check_sees_the_commit_and_not_the_working_files(bench, isolation):
    bench.clone.write({"state.txt": "edited\n", "untracked.txt": ""})
    assert bench.out("cat state.txt") == "good"
    assert bench.out(FILES).split() == ["./src", "./src/code.txt", "./state.txt"]


def test_git_in_a_check_sees_one_commit_and_nothing_of_the_user(bench, isolation):
    bench.clone.commit({"state.txt": "second\n"})
    bench.clone.git("tag", "v1")
    assert bench.out("git rev-list --count --all; git for-each-ref; git status -s") == "1"
    assert bench.out("git rev-parse HEAD^{tree}") == bench.job("").tree
    assert bench.run("git config ranex.key").exit == 1
    assert bench.out("git fsck --no-dangling") == ""


def test_the_repository_is_untouched_even_from_a_hook(bench, isolation, monkeypatch):
    script = "git init -q .; git tag t; git config a.b c; echo x > n; git add n; git commit -qm x"
    job, source = bench.job(script), bench.source
    monkeypatch.setenv("GIT_DIR", source.common_dir)
    monkeypatch.setenv("GIT_INDEX_FILE", f"{source.common_dir}/index")
    before = snapshot(bench.clone.path)
    assert execute(job, source, print).exit == 0
    assert snapshot(bench.clone.path) == before


def test_global_settings_do_not_change_the_checkout(bench, home):
    bench.clone.commit({".gitattributes": "* filter=shout\nstate.txt export-ignore\n"})
    job, source = bench.job("cat state.txt"), bench.source
    for hook in ("post-index-change", "post-checkout", "monitor"):
        (home / hook).write_text(f"#!/bin/sh\ntouch {home}/fired\n")
        (home / hook).chmod(0o755)
    (home / ".config/git").mkdir(parents=True)
    (home / ".config/git/attributes").write_text("* text eol=crlf\n")
    (home / ".gitconfig").write_text(
        f"[core]\nautocrlf = true\nhooksPath = {home}\nfsmonitor = {home}/monitor\n"
        '[filter "shout"]\nsmudge = tr a-z A-Z\n'
    )
    assert execute(job, source, print).log == b"good\n"
    assert not (home / "fired").exists()


def test_symlinks_modes_and_odd_names(bench):
    bench.clone.write({"run.sh": "#!/bin/sh\ncat link\n", "a\nb é": "1", "caf\udce9": "2"})
    (bench.clone.path / "run.sh").chmod(0o755)
    (bench.clone.path / "link").symlink_to("state.txt")
    bench.clone.commit()
    assert bench.out("test -L link && ./run.sh && cat a?b* caf*") == "good\n12"
    assert bench.run("rm a?b* caf*").modified == ("a\nb é", "caf\udce9")


def test_an_empty_tree(bench):
    bench.clone.commit({"state.txt": None, "src/code.txt": None})
    assert bench.out(FILES) == bench.out(FILES) == ""


def test_an_update_leaves_unchanged_files_alone(bench):
    first = bench.out("ls -i src/code.txt")
    bench.clone.commit({"state.txt": None, "state.txt/now": "folder\n"})
    assert bench.out("ls -i src/code.txt; cat state.txt/now") == f"{first}\nfolder"
    assert bench.out("cat state.txt", rev="HEAD~") == "good"


def test_new_attributes_apply_to_unchanged_files(bench):
    assert bench.run("cat state.txt").log == b"good\n"
    bench.clone.commit({".gitattributes": "*.txt text eol=crlf\n"})
    seen = bench.run("cat state.txt")
    assert (seen.log, seen.modified) == (b"good\r\n", ())


@pytest.mark.parametrize(
    "edit",
    [
        "echo evil > state.txt",
        "git update-index --skip-worktree state.txt; echo evil > state.txt",
        "git update-index --assume-unchanged state.txt; echo evil > state.txt",
        "cp -p state.txt was; echo evil > state.txt; touch -r was state.txt",
        "echo evil > state.txt; git commit -qam hidden",
        "echo evil > state.txt; rm -rf .git",
        "chmod +x state.txt",
        "rm state.txt",
        "rm state.txt; mkdir -p state.txt/inner",
        "mv state.txt other; ln -s other state.txt",
    ],
)
def test_an_edit_is_seen_and_undone(bench, edit):
    assert bench.run(edit).modified == ("state.txt",)
    assert (
        bench.out("test ! -x state.txt -a ! -L state.txt; cat state.txt; git status -s") == "good"
    )


def test_an_identical_rewrite_is_no_edit(bench):
    assert bench.run("cp state.txt x; mv x state.txt; touch src/code.txt").modified == ()


def test_a_check_that_removes_its_checkout(bench, unsandboxed):
    assert bench.run('rm -rf "$PWD"').modified == ("src/code.txt", "state.txt")
    assert bench.out("cat state.txt") == "good"


def test_a_changed_trusted_index_is_not_believed(bench, unsandboxed):
    hide = "GIT_INDEX_FILE=$(echo $PWD/../trusted/*/index) git update-index --skip-worktree"
    assert "beside its checkout" in bench.refused(f"{hide} state.txt; echo x >state.txt").message
    assert bench.out("cat state.txt") == "good"


def test_a_folder_replaced_by_a_link_is_not_followed(bench, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/precious").write_text("")
    assert bench.run(f"rm -r src; ln -s {tmp_path}/elsewhere src").modified == ("src/code.txt",)
    assert bench.out("cat src/*") == "code"
    assert os.listdir(tmp_path / "elsewhere") == ["precious"]


def test_nothing_survives_but_kept_paths(bench):
    bench.clone.commit({".gitignore": "*.o\n"})
    litter = (
        "git init -q src; git init -q nested; mkdir -p empty .venv/x a/b/node_modules a/c; "
        "touch x.o src/y.o a/z .venv/x/f a/b/node_modules/m; mkfifo fifo; chmod 0 a/c; "
        "git config core.fsmonitor false; git tag left"
    )
    keep = (".venv", "**/node_modules")
    assert bench.run(litter, keep=keep).fresh
    seen = bench.run(f"git tag; {FILES}", keep=keep)
    assert not seen.fresh
    assert seen.log.decode().replace("./", "").split() == [
        *(".gitignore", ".venv", ".venv/x", ".venv/x/f", "a", "a/b", "a/b/node_modules"),
        *("a/b/node_modules/m", "src", "src/code.txt", "state.txt"),
    ]


@pytest.mark.parametrize("how", [{"drop": True}, {"fresh": True}])
def test_a_fresh_run_drops_kept_paths(bench, how):
    bench.out("touch cache", keep=("cache",))
    seen = bench.run("test -e cache", keep=("cache",), **how)
    assert (seen.exit, seen.fresh) == (1, True)


def test_keep_does_not_preserve_a_file_that_left_the_tree(bench):
    bench.out("true", keep=("src",))
    bench.clone.commit({"src/code.txt": None})
    assert bench.run("test -e src/code.txt", keep=("src",)).exit == 1


def test_claims_and_concurrent_runs_have_their_own_checkouts(bench, tmp_path):
    join = bench.start(f"pwd; until test -e {tmp_path}/go; do sleep 0.02; done")
    beside, other = bench.out("pwd"), bench.out("pwd", name="lint")
    (tmp_path / "go").touch()
    first = join().log.decode().strip()
    assert len({first, beside, other}) == 3
    assert bench.out("pwd") == first


def test_threads_do_not_mix_their_runs(bench, isolation):
    with ThreadPoolExecutor(6) as pool:
        outputs = pool.map(lambda n: bench.out(f"echo {n} >n; cat n", name=f"c{n % 2}"), range(12))
    assert list(outputs) == [str(n) for n in range(12)]


def test_history_gives_ancestry_and_its_tags(bench, isolation):
    bench.clone.git("tag", "-am", "One", "v1.0")
    commit = bench.clone.commit({"state.txt": "second\n"})
    bench.clone.commit({"state.txt": "later\n"})
    bench.clone.git("tag", "v2.0")
    script = "git describe --dirty --abbrev=40; git for-each-ref --format='%(refname)'"
    assert bench.out(script, rev=commit, history=True) == f"v1.0-1-g{commit}\nrefs/tags/v1.0"
    assert bench.run("git describe", rev=commit).exit == 128


def cloned(bench, world, *flags):
    bench.clone.commit({"src/code.txt": "second\n"})
    bench.clone.lands()
    world.remote.git("config", "uploadpack.allowFilter", "true")
    return bench.of(world.clone("copy", *flags, hooks=False))


def test_a_shallow_clone_works_without_history(bench, world):
    copy = cloned(bench, world, "--depth=1")
    assert copy.out("cat src/code.txt") == "second"
    fix = copy.refused("true", history=True).fix
    copy.clone.git(*fix.split()[1:])
    assert copy.out("git rev-list --count HEAD", history=True) == "2"


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_sparse_partial_clone_fetches_what_it_lacks(bench, world, filter):
    copy = cloned(bench, world, f"--filter={filter}", "--sparse")
    assert not (copy.clone.path / "src").exists()
    world.remote.path.rename(away := world.root / "away")
    assert "partial clone" in copy.refused("true").fix
    away.rename(world.remote.path)
    assert copy.out("cat src/code.txt") == "second"


def test_a_clone_that_borrows_objects(bench, world, isolation):
    bench.clone.git("clone", "-q", "--shared", ".", world.root / "copy")
    copy = bench.of(type(bench.clone)(world, world.root / "copy"))
    assert copy.out("git show HEAD:state.txt") == "good"


def test_a_reftable_repository(bench, monkeypatch):
    use_newest_git(monkeypatch)
    bench.clone.git("refs", "migrate", "--ref-format=reftable")
    bench.clone.git("tag", "v1")
    assert bench.out("git describe --tags; cat state.txt", history=True) == "v1\ngood"


def test_a_missing_blob_is_named(bench):
    blob = bench.clone.git("rev-parse", "HEAD:state.txt")
    (bench.clone.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "state.txt" in bench.refused("true").message


def test_a_cache_inside_the_repository_is_refused(bench, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(bench.clone.path / ".cache"))
    assert "XDG_CACHE_HOME" in bench.refused("true").fix


def test_an_unusable_cache_is_an_error(bench, home):
    (home / ".cache").write_text("")
    assert "XDG_CACHE_HOME" in bench.refused("true").fix


def test_node_does_not_find_the_users_packages(bench, isolation, monkeypatch):
    need("node")
    bench.clone.write({"node_modules/undeclared/index.js": ""})
    monkeypatch.setenv("NODE_PATH", str(bench.clone.path / "node_modules"))
    assert bench.run("node -e 'require(\"undeclared\")'").exit == 1
    bench.clone.commit()
    assert bench.run("node -e 'require(\"undeclared\")'").exit == 0


def test_a_kill_during_an_update_needs_no_clean_up(bench, tmp_path):
    bench.out("touch cache", keep=("cache", "new"))
    bench.clone.commit({"new/file": ""})
    # A git that does its work, leaves a lock as a killed one would, and kills its caller.
    wrapper = tmp_path / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\n'
        'case "$*" in *read-tree*) touch "$GIT_DIR/index.lock"; kill -9 $PPID; esac\n'
    )
    wrapper.chmod(0o755)
    code = Path(__file__).with_name("caller.py")
    argv = [sys.executable, code, bench.clone.path, "true"]
    done = subprocess.run(
        argv, env={**os.environ, "PATH": f"{wrapper.parent}:{os.environ['PATH']}"}
    )
    assert done.returncode == -9
    assert bench.out("ls", rev="HEAD~", keep=("cache", "new")).split() == ["src", "state.txt"]
