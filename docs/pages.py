"""Reads and writes the manual's generated blocks. Each is delimited by two markers:

    <!-- begin NAME -->
    <!-- end -->

Markdown renders neither marker, so a page reads the same in the repository and on the site.
"""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent
BLOCK_PATTERN = re.compile(r"(?ms)^<!-- begin (?P<name>[^\n]+) -->\n.*?^<!-- end -->$")


def list_pages():
    """Return the paths of the README and of every page of the manual."""
    return [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]


def fill_blocks(text, get_content):
    """Return `text` with each block replaced by `get_content(name)`, unless that is None."""

    def replace_block(match):
        content = get_content(match["name"])
        if content is None:
            return match[0]
        # Without the blank lines, Markdown would parse a marker as a row of the table.
        return f"<!-- begin {match['name']} -->\n\n{content.strip()}\n\n<!-- end -->"

    return BLOCK_PATTERN.sub(replace_block, text)


def write_block(name, content):
    """Write `content` into the block called `name`, in the first page that has one."""
    for page in list_pages():
        text = page.read_text("utf-8")
        if name in BLOCK_PATTERN.findall(text):
            page.write_text(fill_blocks(text, {name: content}.get), "utf-8", newline="\n")
            return
    raise LookupError(f"no page has the markers <!-- begin {name} --> and <!-- end -->")
