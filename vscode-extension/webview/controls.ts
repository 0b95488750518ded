/** Makes a drawn vertex or edge answer to the pointer and the keyboard. */

import type { Card } from "./card";
import type { Offer } from "./offers";
import type { Viewport } from "./viewport";

/** Keeps the card clear of the pointer. */
const POINTER_SIZE = 16;

export class Controls {
  constructor(
    private readonly card: Card,
    private readonly viewport: Viewport,
  ) {}

  /** An edge's `wire` is drawn apart from its label, and acts with it. */
  attach(control: SVGGElement, offer: Offer, wire?: SVGGElement): void {
    const parts = wire ? [control, wire] : [control];
    const highlight = () => {
      const isActive = parts.some((part) => part.matches(":hover, :focus-visible"));
      parts.forEach((part) => part.classList.toggle("active", isActive));
    };
    control.role = offer.main ? "link" : "img";
    control.tabIndex = 0;
    control.ariaLabel = offer.description;

    for (const part of parts) {
      part.addEventListener("click", () => {
        this.card.hide();
        offer.main?.run();
      });
      part.addEventListener("pointerenter", ({ x, y }) => {
        highlight();
        const pointer = new DOMRect(x, y - POINTER_SIZE / 2, 0, POINTER_SIZE);
        this.card.showSoon(offer, part === wire ? pointer : control.getBoundingClientRect());
      });
      part.addEventListener("pointerleave", () => {
        highlight();
        this.card.hideSoon();
      });
    }
    // Not on the wire: a focus listener would make it a tab stop of its own.
    control.addEventListener("focus", () => {
      highlight();
      if (control.matches(":focus-visible")) {
        this.viewport.bringIntoView(control);
        this.card.show(offer, control.getBoundingClientRect());
        control.setAttribute("aria-describedby", "card");
      }
    });
    control.addEventListener("blur", () => {
      highlight();
      control.removeAttribute("aria-describedby");
      this.card.hideSoon();
    });
    control.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
      const lettered = offer.commands.find((command) => command.key === key.toUpperCase());
      if (!ctrlKey && !metaKey && !altKey) {
        (key === "Enter" || key === " " ? offer.main : lettered)?.run();
      }
    });
  }
}
