/** The fields for given and stored values. A refresh never replaces one, so it keeps its focus, text and undo history. */

import type { Preview, Slot, TypedValue } from "../src/preview/protocol";
import { byId, html } from "./page";
import { keyOf, nextFields } from "./preview-slots";

interface Field {
  slot: Slot;
  row: HTMLElement;
  input: HTMLInputElement;
  mistake: HTMLElement;
}

export class ValueForm {
  private readonly fields = new Map<string, Field>();
  private readonly list = byId("fields", HTMLElement);
  private readonly newStore = byId("new-store", HTMLSelectElement);
  private readonly newName = byId("new-name", HTMLInputElement);
  private made = 0;

  constructor(private readonly onChange: (values: TypedValue[]) => void) {
    byId("add", HTMLElement).addEventListener("click", () => {
      this.addNamed();
    });
    this.newName.addEventListener("keydown", ({ key, isComposing }) => {
      if (key === "Enter" && !isComposing) {
        this.addNamed();
      }
    });
  }

  reset(values: TypedValue[]): void {
    this.fields.clear();
    this.list.replaceChildren();
    values.forEach((value) => this.fieldFor(value));
  }

  update({ wanted, mistakes }: Preview): void {
    const isInUse = document.hasFocus() && this.list.contains(document.activeElement);
    const next = new Set(nextFields(this.values(), wanted, isInUse).map((value) => this.fieldFor(value)));
    const messages = new Map(mistakes.map((mistake) => [keyOf(mistake), mistake.message]));
    for (const [key, field] of this.fields) {
      const message = messages.get(key) ?? "";
      if (!next.has(field)) {
        field.row.remove();
        this.fields.delete(key);
      } else if (field.mistake.textContent !== message) {
        field.mistake.textContent = message;
        field.input.ariaInvalid = String(message !== "");
      }
    }
  }

  private values(): TypedValue[] {
    return Array.from(this.fields.values(), ({ slot, input }) => ({ ...slot, text: input.value }));
  }

  private addNamed(): void {
    const name = this.newName.value.trim();
    if (name) {
      this.newName.value = "";
      this.fieldFor({ store: this.newStore.value === "stored" ? "stored" : "given", name, text: "" }).input.focus();
    } else {
      this.newName.focus();
    }
  }

  private fieldFor({ text, ...slot }: TypedValue): Field {
    const field = this.fields.get(keyOf(slot)) ?? this.append(slot, text);
    this.fields.set(keyOf(slot), field);
    return field;
  }

  private append(slot: Slot, text: string): Field {
    const input = Object.assign(html("input"), { value: text, spellcheck: false, placeholder: "not given" });
    const mistake = Object.assign(html("p", "mistake"), { id: `mistake-${++this.made}`, ariaLive: "polite" });
    input.setAttribute("aria-describedby", mistake.id);
    input.addEventListener("input", () => {
      this.onChange(this.values().filter((value) => value.text.trim() !== ""));
    });
    const label = html("label", "", html("span", "store", slot.store), " ", html("code", "", slot.name), input);
    // The form grows upwards, so a message above its field leaves that where it is.
    const row = html("div", "field", mistake, label);
    this.list.append(row);
    return { slot, row, input, mistake };
  }
}
