"""Draws docs/peers.svg from the table of ratios in docs/performance.md."""

import re
from collections.abc import Iterator
from html import escape
from math import log2
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
WIDTH, ROW, TOP, EVEN_X, PIXELS_A_DOUBLING = 720, 16, 46, 310, 60
FASTER, SLOWER, INK = "#0f766e", "#c2410c", "#333"


def ratios() -> list[tuple[str, float]]:
    table = (DOCS / "performance.md").read_text().partition("| Original (ms) |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| (.+?) \| [\d.]+ \| [\d.]+ \| ([\d.]+) \|$", table, re.MULTILINE)
    return sorted(((name, float(ratio)) for name, ratio in rows), key=lambda row: -row[1])


def x_of(ratio: float) -> int:
    return round(EVEN_X + PIXELS_A_DOUBLING * log2(ratio))


def text(x: int, y: int, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def drawing(rows: list[tuple[str, float]]) -> Iterator[str]:
    height = TOP + ROW * len(rows) + 10
    font = 'font-family="sans-serif" font-size="11"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" {font}>'
    yield f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>'
    yield text(WIDTH // 2, 16, "The original's median time over Scratchpad's", "middle")
    for tick in (0.5, 1, 2, 4, 8, 16, 32, 64):
        yield f'<path d="M{x_of(tick)} {TOP - 6}V{height - 8}" stroke="{INK if tick == 1 else "#ddd"}"/>'
        yield text(x_of(tick), TOP - 10, f"{tick}×", "middle")
    for number, (name, ratio) in enumerate(rows):
        y = TOP + ROW * number
        yield text(170, y + 10, name, "end")
        colour = FASTER if ratio >= 1 else SLOWER
        yield f'<path d="M{EVEN_X} {y + 6}H{x_of(ratio)}" stroke="{colour}" stroke-width="11"/>'
        yield text(
            x_of(ratio) + (4 if ratio >= 1 else -4), y + 10, f"{ratio:g}", "start" if ratio >= 1 else "end"
        )
    yield "</svg>\n"


if __name__ == "__main__":
    (DOCS / "peers.svg").write_text("\n".join(drawing(ratios())), encoding="utf-8")
