"""Draws the ratios to qsim in files from `./dev bench --json` as SVG: python -m bench.chart FILE... > chart.svg"""

import json
import math
import sys
from html import escape
from pathlib import Path

COLOURS = ("#a6cee3", "#5a9bcf", "#1f5f9e", "#0b2f55")
BASELINE, PER_DOUBLING, BAR, GAP, LEFT = 210, 48, 20, 22, 50


def height_of(ratio: float) -> float:
    return BASELINE - PER_DOUBLING * math.log2(ratio)


def text(x: float, y: float, words: str, anchor: str = "middle", size: int = 13) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{escape(words)}</text>'


def chart(series: dict[str, dict[str, float]]) -> str:
    families = list(next(iter(series.values())))
    group = len(series) * BAR + GAP
    width = LEFT + len(families) * group + GAP
    shapes = [f'<rect width="{width}" height="340" fill="white"/>', text(LEFT, 18, "Times as fast as qsim", "start")]
    for ratio in (0.5, 1, 2, 4, 8):
        colour = "black" if ratio == 1 else "#ddd"
        shapes.append(f'<path d="M{LEFT} {height_of(ratio):.0f}H{width - GAP}" stroke="{colour}"/>')
        shapes.append(text(LEFT - 8, height_of(ratio) + 4, f"{ratio:g}", "end"))
    for k, (name, ratios) in enumerate(series.items()):
        colour = COLOURS[k % len(COLOURS)]
        shapes.append(f'<rect x="{LEFT + 130 * k}" y="318" width="12" height="12" fill="{colour}"/>')
        shapes.append(text(LEFT + 130 * k + 18, 329, name, "start"))
        for j, ratio in enumerate(ratios.values()):
            x, y = LEFT + GAP / 2 + j * group + k * BAR, height_of(ratio)
            shapes.append(f'<path d="M{x:.0f} {BASELINE}V{y:.0f}h{BAR - 2}V{BASELINE}z" fill="{colour}"/>')
            shapes.append(text(x + BAR / 2 - 1, y - 4 if ratio >= 1 else y + 11, f"{ratio:.1f}", size=10))
    shapes += [text(LEFT + (j + 0.5) * group, 302, family) for j, family in enumerate(families)]
    start = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="340" font-family="sans-serif">'
    return "\n".join([start, *shapes, "</svg>"])


def main() -> None:
    tables = [table for name in sys.argv[1:] for table in json.loads(Path(name).read_text())["tables"]]
    series = {
        table["title"].removeprefix("Six families, "): {row["family"]: row["qsim / Ketseal"] for row in table["rows"]}
        for table in tables
        if table["title"].startswith("Six families")
    }
    print(chart(series))


if __name__ == "__main__":
    main()
