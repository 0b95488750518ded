import assert from "node:assert/strict";
import { test } from "node:test";
import { withPicturesAt } from "../scripts/pictures";

const README = "Before.\n\n![A graph](../docs/images/graph.png)\n\nAfter.\n";

test("the README's pictures are fetched from where they are published", () => {
  for (const address of ["https://example.com/images", "https://example.com/images/"]) {
    assert.equal(withPicturesAt(address, README), "Before.\n\n![A graph](https://example.com/images/graph.png)\n\nAfter.\n");
  }
});

test("pictures that are not published are left out", () => {
  assert.equal(withPicturesAt(undefined, README), "Before.\n\nAfter.\n");
});
