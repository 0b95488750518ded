/** Which part of a picture a panel shows, and how large. */

import type { Box, Point, Size } from "./geometry";

const LARGEST_OPENING = 1.2;
/** Text of 12 pixels then has 11, as in VS Code's own small print. */
export const SMALLEST_OPENING = 11 / 12;

export interface Frame {
  centre: Point;
  scale: number;
}

export function whole(picture: Box, room: Size): Frame {
  const scale = Math.min(LARGEST_OPENING, room.width / picture.width, room.height / picture.height);
  return { centre: picture, scale };
}

/** All of the picture if that can be read, and else as much as can be, around `anchor`. */
export function opening(picture: Box, room: Size, anchor: Point): Frame {
  const scale = Math.max(whole(picture, room).scale, Math.min(1, room.width / picture.width), SMALLEST_OPENING);
  const within = (wanted: number, middle: number, overflow: number) =>
    Math.max(middle - Math.max(overflow, 0) / 2, Math.min(wanted, middle + Math.max(overflow, 0) / 2));
  const x = within(anchor.x, picture.x, picture.width - room.width / scale);
  const y = within(anchor.y, picture.y, picture.height - room.height / scale);
  return { centre: { x, y }, scale };
}
