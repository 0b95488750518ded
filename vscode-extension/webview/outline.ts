/**
 * Places a graph in rows, so that it keeps to a given width however large it is.
 *
 * Each link has a row below its source, off a trunk that they share. Its target stands in that row, or is reached by a
 * lane at the right, which all links to that target share.
 */

import type { Box, Point, Size } from "./geometry";
import type { Link, Placement } from "./layout";

const TRUNK_INSET = 16;
const BRANCH_LENGTH = 16;
const INDENT = TRUNK_INSET + BRANCH_LENGTH;
const ARROW_LENGTH = 22;
const ROW_GAP = 7;
const LOWEST_ROW = 8;
const ROOT_GAP = 18;
const LANE_GAP = 10;
const ROOM_FOR_LANES = 40;
const DEEPEST_NESTING = 5;

export interface RowLink extends Link {
  /** For when it takes a lane, whose other end may be out of sight. */
  labelWithTarget: Size;
  /** Its row must stay above those of the links that follow it. */
  keepsItsTurn: boolean;
}

interface Item {
  box: Box;
  branches: Branch[];
  /** The branch in whose row it stands. Without one it stands at the margin. */
  parent?: Branch;
}

interface Branch {
  link: RowLink;
  source: Item;
  target: Item;
  label: Box;
  /** From where it leaves the trunk. That of a branch with a lane is finished last. */
  points: Point[];
}

/** The vertices in `pinned` stay at the margin, in the order given. */
export function outline(sizes: Map<string, Size>, links: RowLink[], pinned: Set<string>, width: number): Placement {
  const items = new Map([...sizes].map(([id, size]): [string, Item] => [id, { box: unplaced(size), branches: [] }]));
  const branches = links.flatMap((link) => {
    const [source, target] = [items.get(link.source), items.get(link.target)];
    if (!source || !target) {
      return [];
    }
    const branch: Branch = { link, source, target, label: unplaced(link.label), points: [] };
    source.branches.push(branch);
    return branch;
  });
  const roots = nest([...items.values()], new Set([...pinned].flatMap((id) => items.get(id) ?? [])));
  const rows = new Rows(width - ROOM_FOR_LANES);
  roots.forEach((root, index) => {
    rows.addRoot(root, roots[index + 1]);
  });
  joinByLanes(rows.unfinished, rows.right + ARROW_LENGTH);
  return {
    boxes: new Map([...items].map(([id, { box }]) => [id, box])),
    links: branches.map((branch) => {
      const { source, label, points } = branch;
      return { label, points, stem: trunkTop(source), takesLane: rows.unfinished.has(branch) };
    }),
  };
}

/** Puts each item under the nearest one that leads to it, and returns those that are left at the margin. */
function nest(items: Item[], pinned: Set<Item>): Item[] {
  const reached = new Set(items.flatMap(({ branches }) => branches.map(({ target }) => target)));
  const [first] = items;
  const sources = items.filter((item) => item === first || pinned.has(item) || !reached.has(item));
  const roots = new Set<Item>();
  for (const root of new Set([...sources, ...items])) {
    if (root.parent) {
      continue;
    }
    roots.add(root);
    let level = [root];
    for (let depth = 0; depth < DEEPEST_NESTING; depth++) {
      const below = level.flatMap(({ branches }) => branches);
      level = [];
      for (const branch of below) {
        const { target } = branch;
        if (!target.parent && !roots.has(target) && !pinned.has(target)) {
          target.parent = branch;
          level.push(target);
        }
      }
    }
  }
  return [...roots];
}

class Rows {
  /** The branches that need a lane. */
  readonly unfinished = new Set<Branch>();
  right = 0;
  private bottom = 0;

  constructor(private readonly width: number) {}

  /** Its trunk runs straight on into `next`, if it leads there. */
  addRoot(root: Item, next: Item | undefined): void {
    const onward = root.branches.findLast(({ target, link }) => target === next && !link.keepsItsTurn);
    this.addRow([root.box, 0]);
    this.addBranches(root, onward);
    if (onward?.label.height) {
      this.bottom += ROW_GAP;
      this.addRow([onward.label, 0]);
    } else if (onward) {
      Object.assign(onward.label, { x: TRUNK_INSET, y: this.bottom + ROW_GAP });
    }
    this.bottom += ROOT_GAP;
    onward?.points.push(trunkTop(root), { x: TRUNK_INSET, y: this.bottom });
  }

  private addBranches(item: Item, except?: Branch): void {
    const left = leftOf(item.box) + INDENT;
    const column = left + widestLabel(item) + ARROW_LENGTH;
    for (const branch of item.branches.filter((each) => each !== except)) {
      const { label, target, points } = branch;
      const isParent = target.parent === branch;
      if (isParent && column + reach(target) <= this.width) {
        this.addRow([label, left], [target.box, column]);
        points.push({ x: column, y: label.y });
      } else if (isParent) {
        this.addRow([label, left]);
        this.bottom += 2 * ROW_GAP;
        points.push({ x: left + TRUNK_INSET, y: label.y }, { x: left + TRUNK_INSET, y: this.bottom });
        this.addRow([target.box, left]);
      } else {
        this.addRow([Object.assign(label, branch.link.labelWithTarget), left]);
        this.unfinished.add(branch);
      }
      points.unshift({ x: trunkTop(item).x, y: label.y });
      if (isParent) {
        this.addBranches(target);
      }
    }
  }

  private addRow(...boxes: [box: Box, left: number][]): void {
    const height = Math.max(LOWEST_ROW, ...boxes.map(([box]) => box.height));
    for (const [box, left] of boxes) {
      Object.assign(box, { x: left + box.width / 2, y: this.bottom + height / 2 });
      this.right = Math.max(this.right, left + box.width);
    }
    this.bottom += height + ROW_GAP;
  }
}

/** The width of an item with all that is nested in it, if each stands beside its label. */
function reach(item: Item): number {
  const widths = item.branches.map((branch) =>
    branch.target.parent === branch ? ARROW_LENGTH + reach(branch.target) : 0,
  );
  return Math.max(item.box.width, widths.length > 0 ? INDENT + widestLabel(item) + Math.max(...widths) : 0);
}

function widestLabel({ branches }: Item): number {
  return Math.max(0, ...branches.map((branch) => (branch.target.parent === branch ? branch.label.width : 0)));
}

/** Short lanes lie innermost, and two share a place if they do not overlap. */
function joinByLanes(branches: Set<Branch>, left: number): void {
  const lanes = new Map<Item, { top: number; bottom: number; x: number }>();
  for (const { target, label } of branches) {
    const { top, bottom } = lanes.get(target) ?? { top: target.box.y, bottom: target.box.y };
    lanes.set(target, { top: Math.min(top, label.y), bottom: Math.max(bottom, label.y), x: -1 });
  }
  const shortestFirst = [...lanes.values()].sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  for (const lane of shortestFirst) {
    const overlapping = shortestFirst.filter(({ top, bottom }) => top <= lane.bottom && bottom >= lane.top);
    const taken = new Set(overlapping.map(({ x }) => x));
    lane.x = left;
    while (taken.has(lane.x)) {
      lane.x += LANE_GAP;
    }
  }
  for (const { target, label, points } of branches) {
    const [x, { box }] = [lanes.get(target)?.x ?? left, target];
    points.push({ x, y: label.y }, { x, y: box.y }, { x: box.x + box.width / 2, y: box.y });
  }
}

function trunkTop({ box }: Item): Point {
  return { x: leftOf(box) + TRUNK_INSET, y: box.y + box.height / 2 };
}

function leftOf({ x, width }: Box): number {
  return x - width / 2;
}

function unplaced(size: Size): Box {
  return { ...size, x: 0, y: 0 };
}
