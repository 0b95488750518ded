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
