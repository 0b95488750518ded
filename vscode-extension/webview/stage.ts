/** Keeps one graph on the canvas, steady across edits and readable in the panel's present shape. */

import type { Graph, Vertex } from "../src/graph/protocol";
import { Card } from "./card";
import { Controls } from "./controls";
import { draw } from "./drawing";
import type { Size } from "./geometry";
import type { Offers } from "./offers";
import { byId } from "./page";
import { planFor, type Plan } from "./plan";
import { Viewport } from "./viewport";

const RESIZE_DELAY_MS = 100;

export interface Exhibit {
  /** Two graphs of one subject differ by an edit, and share their arrangement and their view. */
  subject: string;
  graph: Graph;
  offers: Offers;
  /** The agent that the author is working on, or has focused on. */
  current?: Vertex;
}

export class Stage {
  private readonly canvas = byId("canvas", SVGSVGElement);
  private readonly scene = byId("scene", SVGGElement);
  readonly card = new Card(byId("card", HTMLElement), this.canvas);
  readonly viewport = new Viewport(this.canvas, this.scene, this.card.hide);
  private readonly controls = new Controls(this.card, this.viewport);
  private shown: (Exhibit & { plan: Plan; room: Size; drawn: Map<string, SVGGElement> }) | undefined;
  private isCleared = false;
  /** The name of the vertex that the view opened on. */
  private anchor: string | undefined;
  private resizeTimer: number | undefined;

  constructor() {
    new ResizeObserver(() => {
      clearTimeout(this.resizeTimer);
      this.resizeTimer = setTimeout(this.suitThePanel.bind(this), RESIZE_DELAY_MS);
    }).observe(this.canvas);
  }

  show(exhibit: Exhibit): void {
    const { shown } = this;
    if (shown?.subject !== exhibit.subject) {
      this.anchor = exhibit.current?.name;
      this.viewport.isChosenByUser = false;
      this.draw(exhibit, planFor(exhibit.graph, this.viewport.room));
      return;
    }
    if (this.isCleared || JSON.stringify(exhibit.graph) !== JSON.stringify(shown.graph)) {
      // Turning the picture in the middle of an edit would lose the reader.
      this.draw(exhibit, planFor(exhibit.graph, this.viewport.room, shown.plan.arrangement));
    } else {
      this.shown = { ...shown, current: exhibit.current };
    }
    const current = this.markCurrent();
    if (current && exhibit.current?.name !== shown.current?.name) {
      this.viewport.bringIntoView(current);
    }
  }

  /** The subject is remembered, so that the view survives a moment without a graph. */
  clear(): void {
    this.isCleared = true;
    this.card.hide();
    this.scene.replaceChildren();
  }

  private suitThePanel(): void {
    const { room } = this.viewport;
    const isResized = room.width !== this.shown?.room.width || room.height !== this.shown.room.height;
    if (this.shown && isResized && !this.isCleared && this.canvas.clientWidth > 0) {
      this.draw(this.shown, planFor(this.shown.graph, room));
    }
  }

  private draw(exhibit: Exhibit, plan: Plan): void {
    const focused = document.hasFocus() && this.scene.contains(document.activeElement) && document.activeElement;
    this.card.hide();
    // A view that the user chose would show something else in another arrangement.
    this.viewport.isChosenByUser &&= plan.arrangement === this.shown?.plan.arrangement;
    const drawn = draw(this.scene, plan, exhibit.offers, this.controls);
    this.shown = { ...exhibit, plan, room: this.viewport.room, drawn };
    this.isCleared = false;
    this.frame(plan);
    const current = this.markCurrent();
    if (focused) {
      const same = [...this.scene.querySelectorAll("g")].find(({ ariaLabel }) => ariaLabel === focused.ariaLabel);
      (same ?? current ?? this.canvas).focus();
    }
  }

  private frame({ vertices, bounds }: Plan): void {
    const anchor = vertices.find(({ vertex }) => vertex.name === this.anchor) ?? vertices[0];
    this.viewport.show(bounds, anchor?.box ?? bounds);
  }

  private markCurrent(): SVGGElement | undefined {
    this.scene.querySelector(".current")?.classList.remove("current");
    const current = this.shown?.drawn.get(this.shown.current?.id ?? "");
    current?.classList.add("current");
    return current;
  }
}
