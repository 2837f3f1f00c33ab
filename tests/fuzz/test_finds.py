"""Inputs that once broke a parser. Those of signed records are in tests/records."""

import subprocess

import pytest

from ranex_git.errors import RanexError
from ranex_git.kernel.clauses import ClauseError, Program
from ranex_git.store.objects import EMPTY_TREE, ZERO, parse_commit, parse_tree

ID = "1a" * 20


def test_a_number_too_long_to_convert_is_a_clause_error():
    assert Program("p(999999999).").clauses("p")[0].start == (999999999,)
    with pytest.raises(ClauseError):
        Program(f"p({'9' * 5000}).").clauses("p")


@pytest.mark.parametrize("parent", ["a", ID.upper(), ID + " "])
def test_a_parent_that_cannot_be_read_does_not_make_a_root_commit(parent):
    def commit(parent):
        return parse_commit(ZERO, f"tree {EMPTY_TREE}\nparent {parent}\nauthor A\n".encode())

    assert commit(ID).parents == (ID,)
    with pytest.raises(RanexError, match="malformed"):
        commit(parent)


@pytest.mark.parametrize(
    "mode", [b"40000", b"040000", b"100644", b"0", b"40755", b"100600", b"100700", b"120777"]
)
def test_a_mode_means_what_it_means_to_git(tmp_path, mode):
    def git(*args, input=b""):
        return subprocess.check_output(["git", *args], cwd=tmp_path, input=input).split()

    content = mode + b" a\0" + bytes.fromhex(EMPTY_TREE)
    git("init", "-q")
    (tree,) = git("hash-object", "-w", "--literally", "-t", "tree", "--stdin", input=content)
    assert parse_tree(content)[b"a"][0] == git("ls-tree", tree)[0].lstrip(b"0")
