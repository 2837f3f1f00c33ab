"""Submodules and LFS."""

import shutil

import pytest

from support.programs import need


@pytest.fixture
def library(bench, world):
    inner = world.repository("inner")
    inner.commit({"deep.txt": "deep\n"})
    library = world.repository("library")
    library.git("submodule", "add", "-q", inner.path, "inner")
    library.commit({"lib.txt": "one\n"})
    bench.clone.git("submodule", "add", "-q", "--name", "a/b", library.path, "vendor/lib")
    bench.clone.git("submodule", "update", "-q", "--init", "--recursive")
    bench.clone.commit()
    return library


def test_submodules_hold_their_recorded_commits(bench, library, isolation):
    bench.clone.write({"vendor/lib/lib.txt": "edited\n"})
    script = "cat vendor/lib/lib.txt vendor/lib/inner/deep.txt; git status -s"
    assert bench.out(script) == "one\ndeep"
    assert bench.out("git -C vendor/lib log --format=%H") == library.git("rev-parse", "HEAD")


def test_a_submodule_is_watched_cleaned_and_kept(bench, library):
    script = "cd vendor/lib; touch junk cache; echo x > inner/deep.txt"
    keep = ("vendor/lib/cache",)
    assert bench.run(script, keep=keep).modified == ("vendor/lib/inner/deep.txt",)
    listed = bench.out("cd vendor/lib; ls; cat inner/deep.txt", keep=keep)
    assert listed.split() == ["cache", "inner", "lib.txt", "deep"]


def test_a_submodule_comes_and_goes(bench, library):
    for _ in range(2):
        assert bench.out("cat vendor/lib/lib.txt") == "one"
        assert bench.out("ls", rev="HEAD~").split() == ["src", "state.txt"]
    assert "vendor/lib/lib.txt" in bench.run("rm -r vendor").modified
    assert bench.out("cat vendor/lib/lib.txt") == "one"


def test_a_missing_submodule_commit_is_named(bench, library):
    newer = library.commit({"lib.txt": "two\n"})
    bench.clone.git("update-index", "--cacheinfo", f"160000,{newer},vendor/lib")
    bench.clone.git("commit", "-qm", "Bump")
    error = bench.refused("true")
    assert f"vendor/lib needs commit {newer}" in error.message
    bench.clone.git(*error.fix.partition(": git ")[2].split())
    assert bench.out("cat vendor/lib/lib.txt") == "two"


def test_a_submodule_that_is_no_longer_checked_out(bench, library):
    bench.clone.git("rm", "-qrf", "vendor")
    assert bench.out("cat vendor/lib/inner/deep.txt") == "deep"


@pytest.fixture(params=["lfs", "elsewhere"])
def store(bench, request):
    need("git-lfs")
    bench.clone.git("lfs", "install", "--local")
    if request.param != "lfs":
        bench.clone.git("config", "lfs.storage", request.param)
    bench.clone.git("lfs", "track", "*.bin")
    settings = "[lfs]\nfetchexclude = *\nskipdownloaderrors = true\n"
    bench.clone.commit({"data.bin": "large\n", ".lfsconfig": settings})
    return bench.clone.path / ".git" / request.param


def test_lfs_content_is_there_and_watched(bench, store):
    before = sorted(store.rglob("*"))
    assert bench.out("cat data.bin; git status -s") == "large"
    assert bench.run("cp data.bin x; mv x data.bin").modified == ()
    assert bench.run("echo LARGE > data.bin").modified == ("data.bin",)
    assert bench.out("cat data.bin") == "large"
    assert sorted(store.rglob("*")) == before


def test_missing_lfs_content_is_named(bench, store):
    shutil.rmtree(store / "objects")
    error = bench.refused("true")
    assert "LFS content of data.bin" in error.message
    assert "git lfs fetch" in error.fix


def test_lfs_needs_its_program(bench, store, without):
    without("git-lfs")
    assert bench.refused("true").fix == "install git-lfs"
    assert bench.out("cat state.txt", rev="HEAD~") == "good"
