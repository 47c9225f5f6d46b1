"""Training curves as SVG pictures."""

from __future__ import annotations

import math
from typing import Any

from matrix.runs import Result
from matrix.verdicts import by_group

COLUMNS, WIDTH, HEIGHT, MARGIN = 3, 215, 165, 46
LOWEST = 0.4
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")


def panel(name: str, group: list[Result]) -> list[str]:
    last_step = max(result.steps for result in group) or 1

    def x(step: float) -> float:
        return round(WIDTH * step / last_step, 1)

    def y(score: float) -> float:
        return round(HEIGHT * (1 - max(score, LOWEST)) / (1 - LOWEST), 1)

    parts = [f'<text y="-8" font-weight="bold">{name}</text>']
    for score in (0.4, 0.6, 0.8, 1.0):
        parts.append(f'<path d="M0 {y(score)}H{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-5" y="{y(score) + 4}" text-anchor="end">{score}</text>')
    for step in (0, last_step // 2, last_step):
        parts.append(f'<text x="{x(step)}" y="{HEIGHT + 15}" text-anchor="middle">{step}</text>')
    parts += [f'<path d="M{x(step)} 0V{HEIGHT}" stroke="#bbb"/>' for step in group[0].stage_starts]
    parts.append(f'<path d="M0 {y(group[0].straight_line)}H{WIDTH}" stroke="#555" stroke-dasharray="3"/>')
    for result, colour in zip(group, COLOURS):
        points = " ".join(f"{x(step)},{y(score)}" for step, score in result.curve)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.3"/>')
    return parts


def draw(results: dict[str, Result]) -> str:
    groups = by_group(results)
    width = COLUMNS * (WIDTH + MARGIN) + MARGIN // 2
    height = -(-len(groups) // COLUMNS) * (HEIGHT + MARGIN + 10) + 35
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{MARGIN}" y="{height - 10}">within_one_token against the step, '
        "a line for each seed. Dashed: a straight line's score. Upright: a change of r.</text>",
    ]
    for index, (name, group) in enumerate(groups.items()):
        left, top = (
            MARGIN + index % COLUMNS * (WIDTH + MARGIN),
            30 + index // COLUMNS * (HEIGHT + MARGIN + 10),
        )
        parts += [f'<g transform="translate({left} {top})">', *panel(name, group), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def draw_scores(curves: dict[str, list[dict[str, Any]]], thresholds: dict[str, float]) -> str:
    """A panel for each score, against the logarithm of the step, with its threshold dashed."""
    width, height = 2 * WIDTH, 1.3 * HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {len(thresholds) * (width + MARGIN) + MARGIN} '
        f'{height + 90}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]

    def x(step: int) -> float:
        return round(width * math.log10(step / 100) / 2, 1)

    for index, (score, threshold) in enumerate(thresholds.items()):
        top = math.ceil(10 * max(row[score] for curve in curves.values() for row in curve)) / 10
        parts += [
            f'<g transform="translate({MARGIN + index * (width + MARGIN)} 30)">',
            f'<text y="-10" font-weight="bold">{score} against the step</text>',
        ]
        for level, style in ((0, "#ddd"), (top, "#ddd"), (threshold, '#555" stroke-dasharray="3')):
            y = round(height * (1 - level / top), 1)
            parts.append(f'<path d="M0 {y}H{width}" stroke="{style}"/>')
            parts.append(f'<text x="-5" y="{y + 4}" text-anchor="end">{level}</text>')
        for step in (100, 300, 1000, 3000, 10000):
            parts.append(f'<text x="{x(step)}" y="{height + 18}" text-anchor="middle">{step:,}</text>')
        for curve, colour in zip(curves.values(), COLOURS):
            points = " ".join(f"{x(row['step'])},{height * (1 - row[score] / top):.1f}" for row in curve)
            parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append("</g>")
    for index, (name, colour) in enumerate(zip(curves, COLOURS)):
        parts.append(f'<text x="{MARGIN + 130 * index}" y="{height + 75}" fill="{colour}">{name}</text>')
    return "\n".join([*parts, "</svg>\n"])
