export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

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
      const bend = along === last.along ? along + Math.abs(across - last.across) * 0.7 : (along + last.along) / 2;
      return `C${pair(bend, last.across)} ${pair(bend, across)} ${pair(along, across)}`;
    })
    .join("");
}
