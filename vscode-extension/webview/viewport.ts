/** Pan, zoom and fit, by pointer and by keyboard. */

import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform, type D3ZoomEvent } from "d3-zoom";

const MARGIN = 20;
const PAN_STEP = 60;
const ZOOM_STEP = 1.25;
const LARGEST_FIT = 1.2;

export class Viewport {
  private readonly behaviour = zoom<SVGSVGElement, unknown>().scaleExtent([0.02, 4]).clickDistance(4);
  private readonly selection;
  /** Until the user chooses a view, the whole graph is kept in sight. */
  private chosenByUser = false;

  constructor(
    private readonly canvas: SVGSVGElement,
    private readonly scene: SVGGElement,
  ) {
    this.behaviour.on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
      scene.setAttribute("transform", event.transform.toString());
      this.chosenByUser ||= Boolean(event.sourceEvent);
    });
    this.selection = select(canvas).call(this.behaviour).on("dblclick.zoom", null);
    new ResizeObserver(() => {
      this.fitUnlessChosen();
    }).observe(canvas);
    document.addEventListener("keydown", (event) => {
      this.handleKey(event);
    });
    document.addEventListener("focusin", ({ target }) => {
      if (target instanceof SVGGElement && target.matches(":focus-visible")) {
        this.bringIntoView(target);
      }
    });
  }

  /** The scale at which the scene as now drawn would fit. */
  fittingScale(): number {
    const { width, height } = this.scene.getBBox();
    const room = this.canvas.getBoundingClientRect();
    return Math.min(LARGEST_FIT, (room.width - 2 * MARGIN) / width, (room.height - 2 * MARGIN) / height);
  }

  fit(): void {
    this.chosenByUser = false;
    const scale = this.fittingScale();
    if (scale > 0) {
      const { x, y, width, height } = this.scene.getBBox();
      const room = this.canvas.getBoundingClientRect();
      const view = zoomIdentity
        .translate(room.width / 2, room.height / 2)
        .scale(scale)
        .translate(-x - width / 2, -y - height / 2);
      this.behaviour.transform(this.selection, view);
    }
  }

  fitUnlessChosen(): void {
    if (!this.chosenByUser) {
      this.fit();
    }
  }

  zoom(steps: number): void {
    this.chosenByUser = true;
    this.behaviour.scaleBy(this.selection, ZOOM_STEP ** steps);
  }

  private pan(x: number, y: number): void {
    this.chosenByUser = true;
    const { k } = zoomTransform(this.canvas);
    this.behaviour.translateBy(this.selection, x / k, y / k);
  }

  private bringIntoView(element: Element): void {
    const box = element.getBoundingClientRect();
    const room = this.canvas.getBoundingClientRect();
    if (box.left < room.left || box.right > room.right || box.top < room.top || box.bottom > room.bottom) {
      this.pan(
        (room.left + room.right - box.left - box.right) / 2,
        (room.top + room.bottom - box.top - box.bottom) / 2,
      );
    }
  }

  private handleKey(event: KeyboardEvent): void {
    const action = this.keys[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  }

  private readonly keys: Partial<Record<string, () => void>> = {
    ArrowLeft: this.pan.bind(this, PAN_STEP, 0),
    ArrowRight: this.pan.bind(this, -PAN_STEP, 0),
    ArrowUp: this.pan.bind(this, 0, PAN_STEP),
    ArrowDown: this.pan.bind(this, 0, -PAN_STEP),
    "+": this.zoom.bind(this, 1),
    "=": this.zoom.bind(this, 1),
    "-": this.zoom.bind(this, -1),
    "0": this.fit.bind(this),
  };
}
