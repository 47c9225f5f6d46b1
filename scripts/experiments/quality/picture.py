"""Character error rate against the length of the text, as an SVG picture."""

from __future__ import annotations

import math

WIDTH, HEIGHT, LEFT, TOP = 520, 240, 50, 30
COLOURS = ("#0072b2", "#d55e00")


def draw(curves: dict[str, dict[int, float]]) -> str:
    lengths = sorted({length for curve in curves.values() for length in curve})

    highest = 8 * math.ceil(max(rate for curve in curves.values() for rate in curve.values()) / 8 + 0.01)

    def x(length: int) -> float:
        return round(WIDTH * math.log(length / lengths[0]) / math.log(lengths[-1] / lengths[0]), 1)

    def y(rate: float) -> float:
        return round(HEIGHT * (1 - rate / highest), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH + 2 * LEFT} {HEIGHT + TOP + 50}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="100%" height="100%" fill="white"/><g transform="translate({LEFT} {TOP})">',
        '<text y="-12">Characters misheard</text>',
        f'<text x="{WIDTH // 2}" y="{HEIGHT + 38}" text-anchor="middle">Characters read in one pass</text>',
    ]
    for rate in range(0, highest + 1, highest // 4):
        parts.append(
            f'<path d="M0 {y(rate)}H{WIDTH}" stroke="#ddd"/>'
            f'<text x="-6" y="{y(rate) + 4}" text-anchor="end">{rate}%</text>'
        )
    parts += [
        f'<text x="{x(length)}" y="{HEIGHT + 18}" text-anchor="middle">{length:,}</text>'
        for length in lengths
    ]
    for row, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS)):
        points = [(x(length), y(rate)) for length, rate in curve.items()]
        path = " ".join(f"{across},{down}" for across, down in points)
        parts.append(
            f'<g fill="{colour}"><polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{across}" cy="{down}" r="3"/>' for across, down in points]
        parts.append(f'<text x="8" y="{18 + 16 * row}" font-weight="bold">{name}</text></g>')
    return "\n".join([*parts, "</g></svg>\n"])
