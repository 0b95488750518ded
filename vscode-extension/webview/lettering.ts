/** The fonts of the canvas, and how much room words take in them. */

import type { Line } from "./captions";
import type { Point, Size } from "./geometry";

export const LINE_HEIGHT = 15;
export const HANGING_INDENT = 10;
export const FONTS: Record<Line["style"], { size: number; weight: number }> = {
  name: { size: 13, weight: 600 },
  kind: { size: 12, weight: 400 },
  plain: { size: 12, weight: 400 },
  writes: { size: 12, weight: 700 },
};

// Measuring an SVG text would lay out the whole page, once for each line.
const ruler = document.createElement("canvas").getContext("2d");

/** Of a box around the lines. */
export function sizeOf(lines: Line[], padding: Point): Size {
  if (!ruler || lines.length === 0) {
    return { width: 0, height: 0 };
  }
  const { fontFamily } = getComputedStyle(document.body);
  const widths = lines.map(({ text, style, continues }) => {
    ruler.font = `${FONTS[style].weight} ${FONTS[style].size}px ${fontFamily}`;
    ruler.textRendering = "geometricPrecision";
    return ruler.measureText(text).width + (continues ? HANGING_INDENT : 0);
  });
  return { width: Math.ceil(Math.max(...widths)) + 2 * padding.x, height: lines.length * LINE_HEIGHT + 2 * padding.y };
}
