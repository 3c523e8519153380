"""The text of a marked-up document, collected while lxml parses it. No tree is built, so depth costs nothing."""

import re
from collections.abc import Callable, Collection, Mapping

BLANK_LINES = re.compile(r" ?\n[\n ]*")


class TextCollector:
    """A parser's target. Tags are known by their names without a namespace."""

    def __init__(
        self,
        is_hidden: Callable[[str, Mapping[str, str]], bool],
        separator: Callable[[str], str],
        text_tags: Collection[str] = (),
    ) -> None:
        """`separator` is what a tag puts before and after its content. With `text_tags`, only those hold text."""
        self._is_hidden, self._separator, self._text_tags = is_hidden, separator, text_tags
        self._open: list[str] = []
        self._hidden_depth = 0
        self._parts: list[str] = []
        self.title = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append(name := tag.rpartition("}")[2])
        if self._hidden_depth or self._is_hidden(name, attributes):
            self._hidden_depth += 1
        else:
            self._parts.append(self._separator(name))

    def end(self, tag: str) -> None:
        name = self._open.pop()
        if self._hidden_depth:
            self._hidden_depth -= 1
        else:
            self._parts.append(self._separator(name))

    def data(self, text: str) -> None:
        name = self._open[-1] if self._open else ""
        if not self._hidden_depth and (not self._text_tags or name in self._text_tags):
            self._parts.append(text)
            if name == "title":
                self.title += text

    def close(self) -> str:
        return BLANK_LINES.sub("\n", re.sub(r"[ \t]+", " ", "".join(self._parts))).strip()
