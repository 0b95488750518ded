/** Which fields the preview's form has. */

import type { Slot, TypedValue } from "../src/preview/protocol";

export function keyOf({ store, name }: Slot): string {
  return `${store} ${name}`;
}

/** A field with text stays where it is. An empty one goes when it is no longer wanted, but not while the form is in use. */
export function nextFields(fields: TypedValue[], wanted: Slot[], isInUse: boolean): TypedValue[] {
  const wantedKeys = new Set(wanted.map(keyOf));
  const kept = fields.filter((field) => isInUse || field.text !== "" || wantedKeys.has(keyOf(field)));
  const keptKeys = new Set(kept.map(keyOf));
  return [...kept, ...wanted.filter((slot) => !keptKeys.has(keyOf(slot))).map((slot) => ({ ...slot, text: "" }))];
}
