/** Pan, zoom and fit, by pointer and by keyboard. */

import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform, type D3ZoomEvent } from "d3-zoom";
import { opening, whole, type Frame } from "./framing";
import type { Box, Point, Size } from "./geometry";

const MARGIN = 12;
const PAN_STEP = 60;
const ZOOM_STEP = 1.25;

export class Viewport {
  private readonly behaviour = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.02, 4])
    .clickDistance(4)
    // A pinch arrives as a wheel with Ctrl.
    .filter((event: MouseEvent) => (event.type === "wheel" ? event.ctrlKey || event.metaKey : !event.button))
    .wheelDelta(({ deltaY }: WheelEvent) => Math.max(-0.3, Math.min(-deltaY / 50, 0.3)));
  private readonly selection;
  private picture: Box | undefined;
  /** Until the user chooses a view, it follows the picture and the panel's size. */
  isChosenByUser = false;

  constructor(
    private readonly canvas: SVGSVGElement,
    scene: SVGGElement,
    onMoved: () => void,
  ) {
    this.behaviour.on("zoom", (event: D3ZoomEvent<SVGSVGElement, unknown>) => {
      scene.setAttribute("transform", event.transform.toString());
      this.isChosenByUser ||= Boolean(event.sourceEvent);
      onMoved();
    });
    this.selection = select(canvas).call(this.behaviour).on("dblclick.zoom", null);
    canvas.addEventListener("wheel", ({ ctrlKey, metaKey, shiftKey, deltaX, deltaY }) => {
      if (!ctrlKey && !metaKey) {
        this.pan(shiftKey ? -deltaX - deltaY : -deltaX, shiftKey ? 0 : -deltaY);
      }
    });
    document.addEventListener("keydown", (event) => {
      this.handleKey(event);
    });
  }

  /** What a picture may take of the panel. */
  get room(): Size {
    const { width, height } = this.canvas.getBoundingClientRect();
    return { width: Math.max(width - 2 * MARGIN, 1), height: Math.max(height - 2 * MARGIN, 1) };
  }

  show(picture: Box, anchor: Point): void {
    const [x, y] = [picture.width / 2 + MARGIN, picture.height / 2 + MARGIN];
    this.picture = picture;
    this.behaviour.translateExtent([
      [picture.x - x, picture.y - y],
      [picture.x + x, picture.y + y],
    ]);
    if (this.isChosenByUser) {
      // The picture may have shrunk away from under the view.
      this.pan(0, 0);
    } else {
      this.moveTo(opening(picture, this.room, anchor));
    }
  }

  fit(): void {
    if (this.picture) {
      this.isChosenByUser = true;
      this.moveTo(whole(this.picture, this.room));
    }
  }

  zoom(steps: number): void {
    this.isChosenByUser = true;
    this.behaviour.scaleBy(this.selection, ZOOM_STEP ** steps);
  }

  /** Moves only if some of it is out of sight. */
  bringIntoView(element: Element): void {
    const box = element.getBoundingClientRect();
    const room = this.canvas.getBoundingClientRect();
    const x = box.left < room.left || box.right > room.right ? room.left + room.right - box.left - box.right : 0;
    const y = box.top < room.top || box.bottom > room.bottom ? room.top + room.bottom - box.top - box.bottom : 0;
    if (x || y) {
      this.pan(x / 2, y / 2);
    }
  }

  private moveTo({ centre, scale }: Frame): void {
    const { width, height } = this.canvas.getBoundingClientRect();
    const view = zoomIdentity
      .translate(width / 2, height / 2)
      .scale(scale)
      .translate(-centre.x, -centre.y);
    this.behaviour.transform(this.selection, view);
  }

  private pan(x: number, y: number): void {
    this.isChosenByUser = true;
    const { k } = zoomTransform(this.canvas);
    this.behaviour.translateBy(this.selection, x / k, y / k);
  }

  private handleKey(event: KeyboardEvent): void {
    const action = this.keys[event.key];
    if (action && !event.ctrlKey && !event.metaKey && !event.altKey && !(event.target instanceof HTMLSelectElement)) {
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
