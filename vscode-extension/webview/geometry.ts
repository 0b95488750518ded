export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the centre. */
export type Box = Point & Size;

/** Whether routes run left to right, or top to bottom. */
export type Direction = "LR" | "TB";

/** An SVG path that passes each point along `direction`; between two points that are level, it turns back. */
export function curveThrough(points: Point[], direction: Direction): string {
  const pair = (along: number, across: number) => (direction === "LR" ? `${along},${across}` : `${across},${along}`);
  const steps = points.map(({ x, y }) => (direction === "LR" ? { along: x, across: y } : { along: y, across: x }));
  return steps
    .map(({ along, across }, index) => {
      const last = steps[index - 1];
      if (!last) {
        return `M${pair(along, across)}`;
      }
      const turnsBack = along === last.along;
      // Short handles keep the lines of a fan apart.
      const handle = turnsBack ? Math.abs(across - last.across) * 0.7 : (along - last.along) * 0.3;
      const arrival = turnsBack ? along + handle : along - handle;
      return `C${pair(last.along + handle, last.across)} ${pair(arrival, across)} ${pair(along, across)}`;
    })
    .join("");
}

/** The smallest box around these. */
export function boundsOf(boxes: Box[]): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    [left, right] = [Math.min(left, x - width / 2), Math.max(right, x + width / 2)];
    [top, bottom] = [Math.min(top, y - height / 2), Math.max(bottom, y + height / 2)];
  }
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

const CORNER_RADIUS = 7;

/** An SVG path of straight lines, with rounded corners. */
export function corneredThrough(points: Point[]): string {
  const towards = (from: Point, to: Point) => {
    const share = Math.min(0.5, CORNER_RADIUS / Math.hypot(to.x - from.x, to.y - from.y));
    return `${from.x + (to.x - from.x) * share},${from.y + (to.y - from.y) * share}`;
  };
  return points
    .map((point, index) => {
      const [last, next, here] = [points[index - 1], points[index + 1], `${point.x},${point.y}`];
      return last && next ? `L${towards(point, last)}Q${here} ${towards(point, next)}` : `${last ? "L" : "M"}${here}`;
    })
    .join("");
}
