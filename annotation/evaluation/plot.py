"""Bar charts, and line charts of one share against the logarithm of another, without the bulk of a plotting library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil, floor, log10
from pathlib import Path

from PIL import Image, ImageDraw

from indexing.errors import AnnorError

Point = tuple[float, float]
Series = Mapping[str, Sequence[Point]]

_WIDTH, _HEIGHT = 480, 380  # Of one panel.
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 455, 45, 325
_NAMES, _BARS, _ROW = 130, 260, 24  # The widths of a bar chart's first column and panels, and the height of a row.
_FONT = 13
_INK, _GRID = "#222222", "#e0e0e0"
_COLOURS = ("#0072b2", "#56b4e9", "#d55e00")  # Distinct to colour-blind eyes too.


@dataclass(frozen=True)
class _Line:
    points: Sequence[Point]
    colour: str
    width: int = 1


@dataclass(frozen=True)
class _Text:
    centre: Point
    text: str


def check_plot_path(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise AnnorError("The plot's name must end in .svg or .png.")
    if not path.parent.is_dir():
        raise AnnorError(f"There is no folder {path.parent} to put the plot in.")


def save_plot(path: Path, panels: Mapping[str, Series], across: str, up: str) -> None:
    """Draw panels side by side, each under its title."""
    marks = [
        mark
        for number, (title, series) in enumerate(panels.items())
        for mark in _panel(number * _WIDTH, title, series, across, up)
    ]
    _save(path, marks, len(panels) * _WIDTH, _HEIGHT)


def save_bars(path: Path, panels: Mapping[str, Mapping[str, float]]) -> None:
    """Draw a row for each name, with a bar in each panel."""
    rows = {name: _TOP + _ROW * (number + 0.5) for number, name in enumerate(next(iter(panels.values())))}
    marks: list[_Line | _Text] = [_Text((_NAMES / 2, y), name) for name, y in rows.items()]
    for number, (title, values) in enumerate(panels.items()):
        left, longest = _NAMES + number * _BARS, max(values.values()) or 1
        marks.append(_Text((left + _BARS / 2 - 30, _TOP - 18), title))
        for name, y in rows.items():
            end = left + (_BARS - 60) * values[name] / longest
            marks += [_Line([(left, y), (end, y)], _COLOURS[0], 14), _Text((end + 22, y), f"{values[name]:.1f}")]
    _save(path, marks, _NAMES + len(panels) * _BARS, _TOP + _ROW * (len(rows) + 1))


def _save(path: Path, marks: Sequence[_Line | _Text], width: int, height: int) -> None:
    try:
        (_save_svg if path.suffix.lower() == ".svg" else _save_png)(path, marks, width, height)
    except OSError as error:
        raise AnnorError(f"The plot cannot be written to {path}: {error.strerror}.") from error


def _panel(offset: int, title: str, series: Series, across: str, up: str) -> Iterator[_Line | _Text]:
    left, right = offset + _LEFT, offset + _RIGHT
    powers = [log10(x) for points in series.values() for x, _ in points if x > 0]
    low = min(floor(min(powers)), -1)
    high = max(ceil(max(powers)), low + 1)

    def place(power: float, y: float) -> Point:
        return left + (right - left) * (power - low) / (high - low), _BOTTOM + (_TOP - _BOTTOM) * y

    for power in range(low, high + 1):
        yield _Line([place(power, 0), place(power, 1)], _GRID)
        yield _Text((place(power, 0)[0], _BOTTOM + 14), f"{10.0 ** (power + 2):g}%")
    for fifths in range(6):
        yield _Line([place(low, fifths / 5), place(high, fifths / 5)], _GRID)
        yield _Text((left - 24, place(low, fifths / 5)[1]), f"{fifths / 5:.0%}")
    yield _Text(((left + right) / 2, _TOP - 22), title)
    yield _Text(((left + right) / 2, _BOTTOM + 38), across)
    yield _Text((left - 24, _TOP - 22), up)
    for number, (name, points) in enumerate(series.items()):
        colour, row = _COLOURS[number % len(_COLOURS)], _TOP + 12 + 16 * number
        yield _Line([place(log10(x), y) for x, y in points if x > 0], colour, 2)
        yield _Line([(left + 8, row), (left + 26, row)], colour, 2)
        yield _Text((left + 76, row), name)


def _save_svg(path: Path, marks: Sequence[_Line | _Text], width: int, height: int) -> None:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" '
        f'font-size="{_FONT}" text-anchor="middle" fill="{_INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for mark in marks:
        if isinstance(mark, _Line):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in mark.points)
            style = f'fill="none" stroke="{mark.colour}" stroke-width="{mark.width}"'
            parts.append(f'<polyline points="{points}" {style}/>')
        else:
            x, y = mark.centre
            parts.append(f'<text x="{x:.1f}" y="{y:.1f}" dy="0.35em">{escape(mark.text)}</text>')
    path.write_text("\n".join([*parts, "</svg>\n"]), encoding="utf-8")


def _save_png(path: Path, marks: Sequence[_Line | _Text], width: int, height: int) -> None:
    zoom = 4  # Pillow's lines are jagged until the picture is reduced.
    image = Image.new("RGB", (zoom * width, zoom * height), "white")
    draw = ImageDraw.Draw(image)
    for mark in marks:
        if isinstance(mark, _Line):
            draw.line([(zoom * x, zoom * y) for x, y in mark.points], mark.colour, zoom * mark.width, "curve")
        else:
            x, y = mark.centre
            draw.text((zoom * x, zoom * y), mark.text, _INK, anchor="mm", font_size=zoom * _FONT)
    image.reduce(2).save(path)
