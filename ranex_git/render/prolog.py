"""A verdict as one program for SWI-Prolog, which reaches it again on its own."""

import re
from importlib.resources import files

from ranex_git.kernel.clauses import Value
from ranex_git.kernel.evaluate import RULES, Evaluation
from ranex_git.kernel.proof import CASES_SHOWN

_HEADER = "% Run with `swipl FILE`. It prints the outcome, causes and proof as JSON, and exits.\n"
_FACTS = "% ---- The facts " + "-" * 77 + "\n"
_START = ":- initialization(print_verdict, main).\n"
_MARKER = 0x10FFFF
_UNSAFE = re.compile(r"[^ -~]|['\\]")


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    # An atom cannot hold a lone surrogate. It goes as a marker and a stand-in; see `emit_codes`.
    codes = (_MARKER, code ^ 0x1000) if 0xD800 <= code <= 0xDFFF or code == _MARKER else (code,)
    return "".join(f"\\x{each:x}\\" for each in codes)


def _term(value: Value) -> str:
    """Text is always a quoted atom, in ASCII, so neither its content nor the locale matters."""
    if isinstance(value, int):
        return str(value)
    return "'" + _UNSAFE.sub(_escape, value) + "'"


def prelude() -> str:
    """The part that every verdict shares: the rules and the meta-interpreter."""
    declarations = "".join(
        f":- dynamic({name}/{len(parameters)}).\n"
        for name, (parameters, _) in RULES.meanings().items()
        if name not in RULES.sources
    )
    interpreter = files("ranex_git.render").joinpath("interpreter.pl").read_text("utf-8")
    return "\n".join([RULES.text, interpreter, f"cases_shown({CASES_SHOWN}).\n", declarations])


def facts(evaluation: Evaluation) -> str:
    return "".join(
        f"{name}({', '.join(map(_term, values))}).\n" if values else f"{name}.\n"
        for name, values in evaluation.decision.facts
    )


def program(evaluation: Evaluation) -> str:
    """Rules, facts and a meta-interpreter, in ASCII."""
    return "\n".join([_HEADER, prelude(), _FACTS, facts(evaluation), _START])
