"""A table of numbers and text. Every cell is escaped, so text stays text."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from html import escape

from risklab.figures.block import Block, Cell
from risklab.text import format_number


@dataclass
class Table(Block):
    """`marked` rows are highlighted, and `parts` sets a long table in columns side by side.

    The first `given` columns stay displayed while the class guesses.
    """

    name: str
    title: str
    header: Sequence[str]
    body: Sequence[Sequence[Cell]]
    marked: Collection[int] = ()
    digits: int = 4
    parts: int = 1
    given: int = 1

    def list_rows(self) -> Iterable[Sequence[Cell]]:
        return [self.header, *self.body]

    def hide_answer(self) -> None:
        self.body = [[*row[: self.given], *"?" * (len(row) - self.given)] for row in self.body]
        self.marked, self.title = (), self.guess_title or self.title

    def _render_row(self, index: int) -> str:
        first, *rest = (
            escape(cell)
            if isinstance(cell, str)
            else ""
            if cell is None
            else format_number(cell, self.digits)
            for cell in self.body[index]
        )
        cells = "".join(
            f'<td data-name="{escape(name)}">{cell}</td>'
            for name, cell in zip(self.header[1:], rest, strict=True)
        )
        opening = '<tr class="marked">' if index in self.marked else "<tr>"
        return f'{opening}<th scope="row">{first}</th>{cells}</tr>'

    def render_html(self) -> str:
        header = "".join(f'<th scope="col">{escape(name)}</th>' for name in self.header)
        rows = [self._render_row(index) for index in range(len(self.body))]
        size = max(1, -(-len(rows) // self.parts))
        return "".join(
            f"<table><thead><tr>{header}</tr></thead>"
            f"<tbody>{''.join(rows[start : start + size])}</tbody></table>"
            for start in range(0, len(rows), size)
        )

    def _repr_html_(self) -> str:
        return self.render_html()
