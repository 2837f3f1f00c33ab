"""Self-contained pages for a verdict and for an audit. They run nothing and fetch nothing."""

import base64
import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from ranex_git.gate.account import Account
from ranex_git.gate.sides import short
from ranex_git.render import history, outline, proof, sentences, text, timeline
from ranex_git.render.history import AuditData
from ranex_git.text import plural, printable


class _Branch(NamedTuple):
    mark: str  # `ok`, `no`, or empty for a line that is not a step
    words: str
    below: list["_Branch"]

    @property
    def culprit(self) -> bool:
        """It fails, and not because of a step below it."""
        return self.mark == "no" and not any(step.mark == "no" for step in self.below)


def _tree(lines: list[str]) -> list[_Branch]:
    """The terminal's proof, nested by its indentation, so that both show the same steps."""
    levels: list[list[_Branch]] = [[]]
    for line in lines:
        depth = (len(line) - len(line.lstrip(" "))) // 2
        mark, _, words = line.strip().partition("  ")
        branch = _Branch(mark, words, []) if words else _Branch("", mark, [])
        levels[depth].append(branch)
        levels[depth + 1 :] = [branch.below]
    return levels[0]


def _shown(value: object) -> object:
    """Autoescape deals with markup, and this with control and bidi characters."""
    return value if isinstance(value, Markup) else printable(str(value), keep="\t")


def _render(template: str, **values: object) -> str:
    loader = jinja2.PackageLoader("ranex_git.render")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(tone=sentences.tone, plural=plural, short=short, day=timeline.day)
    style = loader.get_source(environment, "page.css")[0]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    page = environment.get_template(template).render(values, style=Markup(style), digest=digest)
    # In ASCII, the page is right whatever the encoding of the stream that it is written to.
    return page.encode("ascii", "xmlcharrefreplace").decode()


def verdict_page(told: Account, logs: Mapping[str, bytes]) -> str:
    """`logs` holds those to show, by the id of their run."""
    return _render(
        "verdict.html",
        told=told,
        sentences=sentences,
        outline=outline,
        text=text,
        runs={one["name"]: one["runs"] for one in told["requirements"]},
        logs=list(outline.logs(told, logs)),
        tree=_tree(proof.lines(told["proof"])) if "proof" in told else [],
    )


def audit_page(audit: AuditData) -> str:
    return _render(
        "audit.html",
        audit=audit,
        history=history,
        chart=timeline.chart(audit),
        months=timeline.months(audit),
    )
