import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page):
    """A page's `sh` blocks, as one script."""
    return "".join(re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S))
