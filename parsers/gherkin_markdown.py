"""Reads scenarios in Markdown: fenced, bare, or written as headings, bold text and bullets."""

import re

from ..model.criterion import Document
from .comments import Comment
from .dialects import BACKGROUND, EXAMPLES, FEATURE, RULE
from .gherkin import Scanner
from .gherkin_builder import BARE, MARKED, Block
from .gherkin_lines import Dressed, undress
from .markdown import GHERKIN_LANGUAGES, PLAIN_LANGUAGES, Fence, Layout, indent_of

_THEMATIC_BREAK = re.compile(r"([-*_=])(?:[ \t]*\1){2,}")
# In prose these usually introduce an explanation, so they count only with steps or a heading.
_COMMON_WORDS = ("example", "ability", "business need")


def parse_markdown(source: str, file_lines: list[str], layout: Layout) -> Document:
    scanner = MarkdownScanner(source, file_lines, list(layout.lines), is_feature_file=False)
    scanner.read(layout)
    return scanner.finish()


class MarkdownScanner(Scanner):
    def read(self, layout: Layout) -> None:
        resume_row = 0
        for block in layout.blocks:
            if isinstance(block, int):
                if block >= resume_row:
                    resume_row = self._read_prose(block) + 1
            elif isinstance(block, Comment):
                if block.span.row >= resume_row:
                    self.builder.add_comment(block)
            elif block.row >= resume_row:
                self._read_fence(block)

    def _read_fence(self, fence: Fence) -> None:
        builder, block = self.builder, self.builder.block
        certain = fence.language in GHERKIN_LANGUAGES
        if block and not (certain or self._continues_as_gherkin(block, fence)):
            if not block.started or (not block.aside and fence.row - block.last_row <= 2):
                if block.form == MARKED or indent_of(self.lines[fence.row]):
                    block.add_doc_string(fence.end_row, self.lines[fence.row : fence.end_row])
                    return
            if block.form != MARKED:
                builder.close()
            return
        if not certain and fence.language not in PLAIN_LANGUAGES:
            return
        builder.fence_row, builder.describing = fence.row, False
        self.read_gherkin(fence.row + 1, fence.end_row, certain)
        builder.fence_row, builder.describing = None, False
        if builder.block and builder.block.form == MARKED:
            builder.block.bare_steps_allowed = not builder.block.steps
            builder.block.last_row = fence.end_row
        else:
            builder.close()

    def _continues_as_gherkin(self, block: Block, fence: Fence) -> bool:
        first = self._next_text(fence.row, fence.end_row)
        starts_as_gherkin = first[:1] == "@" or self._is_step(first) or self.dialect.header(first)
        return fence.language in PLAIN_LANGUAGES and bool(starts_as_gherkin or not block.started)

    def _read_prose(self, row: int) -> int:
        """Read one live line. Give the last row that it took."""
        builder, block, stop = self.builder, self.builder.block, len(self.lines)
        line = self.lines[row]
        text = line.strip()
        if text.startswith(("@", "`@")) and self.read_tags(row, stop, strict=False):
            return row
        if text[0] == "#" and self.read_language(row, text):
            return row
        if block and block.started and text.startswith('"""'):
            return self.read_doc_string(block, row, stop)
        dressed = undress(text)
        if self._read_title(row, dressed):
            return row
        if dressed.level:
            if block and block.form == BARE and indent_of(line) > indent_of(self.lines[block.row]):
                return row  # An indented `#` line among bare steps is a Gherkin comment.
            if not (block and block.level and dressed.level > block.level):
                builder.end_section()
                builder.heading, block = dressed.text, None
        if _THEMATIC_BREAK.fullmatch(text):
            if not block or block.started:
                builder.close()
        elif block:
            self._read_below_title(block, row, text, dressed)
        elif not dressed.level:
            builder.describe(text)
        if builder.pending.tags and not builder.pending.has_status:
            builder.drop_tags()
        return row

    def _read_title(self, row: int, dressed: Dressed) -> bool:
        builder, block = self.builder, self.builder.block
        header = self.header_at(row, len(self.lines), dressed.text)
        if header is None:
            is_plain_background = dressed.level and dressed.text.lower() == BACKGROUND
            header = (BACKGROUND, dressed.text, "") if is_plain_background else None
        if header is None or (header[0] == EXAMPLES and not block):
            return False
        kind, keyword, _ = header
        common = keyword.lower() in _COMMON_WORDS
        if not dressed.level and not self._heads_gherkin(row, kind, common, dressed):
            return False
        if dressed.level and kind != EXAMPLES:
            builder.end_section()
            builder.heading = builder.heading if kind not in (FEATURE, RULE) else dressed.text
        opened = builder.open(row, self.lines[row], header, MARKED if dressed.marked else BARE)
        if opened:
            opened.level = dressed.level
            named_outright = self.dialect.is_exact_header(keyword) and not common
            opened.counts_without_steps = bool(dressed.level) and named_outright
        return True

    def _heads_gherkin(self, row: int, kind: str, common: bool, dressed: Dressed) -> bool:
        """Keep a remark such as `Rule: refunds need a receipt` from ending a scenario."""
        block = self.builder.block
        if kind == FEATURE and not common:
            return not dressed.bulleted and not (block and block.level)
        if kind not in (RULE, BACKGROUND, EXAMPLES) and not common:
            return True
        following = undress(self._next_text(row, len(self.lines))).text
        if kind == EXAMPLES:
            return following.startswith(("|", "```"))
        if kind == RULE:
            return not dressed.bulleted and (not block or block.form == BARE)
        return self._is_step(following)

    def _read_below_title(self, block: Block, row: int, text: str, dressed: Dressed) -> None:
        line = self.lines[row]
        adjacent = row == block.last_row + 1
        indented = indent_of(line) > indent_of(self.lines[block.row])
        if step := self._prose_step(block, row, dressed, adjacent):
            self.builder.add_step(block, row, line, step)
            block.bare_steps_allowed = not dressed.marked
        elif not block.started:
            if block.form == BARE and not (adjacent or indented or block.preamble.has_status):
                self.builder.close()
            else:
                block.add_text(row, line)
        elif block.aside:
            block.aside.append(line)
        elif text[0] == "|" and (adjacent or indented or block.form == MARKED or block.examples):
            block.add_row(row, line, markdown=True)
        elif block.can_wrap_onto(row) and not (dressed.bulleted or dressed.level):
            lazy = text[0].islower() or not block.bare_steps_allowed
            if lazy or self._deeper_than_step(block, row):
                block.add_wrapped(row, line)
            else:
                block.add_text(row, line)
        elif adjacent or (block.steps and self._deeper_than_step(block, row)):
            block.add_text(row, line)
        elif block.form == MARKED:
            block.aside.append(line)
        else:
            self.builder.close()

    def _prose_step(
        self, block: Block, row: int, dressed: Dressed, adjacent: bool
    ) -> tuple[str, str, str] | None:
        text = dressed.text
        if not text or text[0] == "*":
            return None
        if not dressed.marked:
            if block.aside or not (block.bare_steps_allowed or adjacent):
                return None
            if self.wraps_step(block, row, text):
                return None
        step = self.step_in(block, row, len(self.lines), text)
        opens_with_conjunction = step and not step[2] and not block.steps
        return None if opens_with_conjunction and text[0].islower() else step
