"""Prints a page's text, a table's row to a line. Fails on any markup that could act."""

import sys
from html.parser import HTMLParser
from pathlib import Path

ACTIVE_TAGS = {"script", "img", "iframe", "link", "object", "embed", "form"}


class Reader(HTMLParser):
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert tag not in ACTIVE_TAGS, tag
        for name, value in attrs:
            assert not name.startswith("on") and name != "src", name
            assert name != "href" or str(value).startswith("#"), value

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            print(end=" | ")
        elif tag in ("h1", "h2", "p", "li", "summary", "pre", "title"):
            print()

    def handle_data(self, data: str) -> None:
        print(data, end="")


if __name__ == "__main__":
    Reader().feed(Path(sys.argv[1]).read_text(encoding="utf-8"))
