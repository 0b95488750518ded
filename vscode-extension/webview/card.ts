/** The card that appears beside what is pointed at or has the keyboard's focus. */

import type { Offer } from "./offers";
import { html } from "./page";

const SHOW_DELAY_MS = 300;
/** Time for the pointer to reach the card's buttons. */
const HIDE_DELAY_MS = 250;
const GAP = 6;

export class Card {
  private timer: number | undefined;

  constructor(
    private readonly card: HTMLElement,
    private readonly room: Element,
  ) {
    card.addEventListener("pointerenter", () => {
      clearTimeout(this.timer);
    });
    card.addEventListener("pointerleave", this.hideSoon);
    card.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("button")) {
        this.hide();
      }
    });
  }

  get isShown(): boolean {
    return !this.card.hidden;
  }

  showSoon(offer: Offer, beside: DOMRect): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.show.bind(this, offer, beside), SHOW_DELAY_MS);
  }

  show({ title, details, commands }: Offer, beside: DOMRect): void {
    this.hide();
    if (commands.length === 0) {
      return;
    }
    const groups = details.map((rows) =>
      html("dl", "", ...rows.flatMap(({ label, text }) => [html("dt", "", label), html("dd", "", text)])),
    );
    const buttons = commands.map(({ label, key, run }) => {
      const button = html("button", "", label, html("kbd", "", key));
      // The keyboard has the letters, and Tab stays among the vertices and edges.
      button.tabIndex = -1;
      button.addEventListener("click", run);
      return button;
    });
    this.card.replaceChildren(html("h2", "", title), ...groups, html("div", "commands", ...buttons));
    this.card.hidden = false;
    this.place(beside);
  }

  readonly hideSoon = (): void => {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.hide, HIDE_DELAY_MS);
  };

  readonly hide = (): void => {
    clearTimeout(this.timer);
    this.card.hidden = true;
  };

  /** Below if there is room for it, and else on the side that has more. */
  private place(beside: DOMRect): void {
    const { style } = this.card;
    const room = this.room.getBoundingClientRect();
    const [above, below] = [beside.top - room.top - 2 * GAP, room.bottom - beside.bottom - 2 * GAP];
    style.left = style.maxHeight = "";
    const isBelow = this.card.offsetHeight <= below || below >= above;
    style.maxHeight = `${isBelow ? below : above}px`;
    const { offsetWidth: width, offsetHeight: height } = this.card;
    const centred = beside.left + (beside.width - width) / 2 - room.left;
    style.left = `${Math.max(GAP, Math.min(centred, room.width - width - GAP))}px`;
    style.top = `${(isBelow ? beside.bottom + GAP : beside.top - GAP - height) - room.top}px`;
  }
}
