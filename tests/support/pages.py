"""Reading a page as headless Chromium shows it."""

import html
import json
import os
import re
import subprocess

from support.programs import need

# The page allows no script, so a page around it does the measuring.
_FRAME = """<!doctype html><meta charset="utf-8">
<iframe src="page.html" style="width: WIDTHpx; height: 800px"></iframe><pre id="out"></pre>
<script>onload = () => {
  const page = frames[0].document, all = (query) => [...page.querySelectorAll(query)];
  const seen = {
    visible: page.body.innerText,
    text: page.body.textContent,
    tags: [...new Set(all("*").map((node) => node.localName))],
    attributes: [...new Set(all("*").flatMap((node) => node.getAttributeNames()))],
    elements: all("*").length,
    background: frames[0].getComputedStyle(page.body).backgroundColor.match(/\\d+/g).map(Number),
    culprits: all(".culprit").filter((n) => n.checkVisibility()).map((n) => n.textContent),
    folded: all("#proof details:not([open])").length,
    bars: all("rect").filter((n) => n.getBoundingClientRect().height).map((n) => n.textContent),
  };
  all("details").forEach((node) => (node.open = true));
  seen.overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  out.textContent = JSON.stringify(seen);
}</script>"""
_FETCHING = {"script", "img", "a", "link", "iframe", "object", "embed", "form", "base", "use"}


def browse(page, folder, width=1000, dark=False):
    """What is on the page. It must have nothing that runs or fetches, and fit the width."""
    (folder / "page.html").write_text(page)
    (folder / "frame.html").write_text(_FRAME.replace("WIDTH", str(width)))
    done = subprocess.run(
        [
            *(need("chromium"), "--headless", "--disable-gpu", "--dump-dom"),
            *(["--no-sandbox"] if os.geteuid() == 0 else []),  # it cannot start as root otherwise
            *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
            *("--allow-file-access-from-files", f"--user-data-dir={folder / 'profile'}"),
            f"--blink-settings=preferredColorScheme={int(not dark)}",
            (folder / "frame.html").as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=300,
    )
    found = re.search('<pre id="out">(.+?)</pre>', done.stdout, re.DOTALL)
    assert found, done.stderr
    seen = json.loads(html.unescape(found[1]))
    assert not _FETCHING & set(seen["tags"])
    assert not [a for a in seen["attributes"] if re.match("on|src|href|style", a)]
    assert seen["overflow"] == 0
    return seen
