"""Links between the pages lead somewhere, and no page or picture is left out."""

import re
import subprocess
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from testbed import REPOSITORY

_LISTED = subprocess.check_output(
    ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=REPOSITORY, text=True
)
FILES = [path for name in _LISTED.splitlines() if (path := REPOSITORY / name).exists()]
PAGES = [path for path in FILES if path.suffix == ".md"]
OWN_ADDRESS = re.compile(r"https://github\.com/[^/]+/tv-sound-detector/(?:blob|tree)/main/")


def html(page):
    return MarkdownIt("commonmark").enable("table").render(page.read_text())


def links(page):
    """Yield the file and the anchor of each link or picture that stays in the repository."""
    for link in re.findall(r'<(?:a|img)\b[^>]*\b(?:href|src)="([^"]*)"', html(page)):
        parts = urlsplit(OWN_ADDRESS.sub(f"{REPOSITORY}/", link))
        if not parts.scheme:
            yield (page.parent / unquote(parts.path)).resolve() if parts.path else page, parts.fragment


def anchors(page):
    """Return the anchors that GitHub gives the headings."""
    headings = re.findall(r"<h\d>(.*)</h\d>", html(page))
    return {re.sub(r"<[^>]*>|&\w+;|[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_page_and_picture_of_the_manual_is_linked_to():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert {path for path in FILES if path.is_relative_to(REPOSITORY / "docs")} - linked == set()
