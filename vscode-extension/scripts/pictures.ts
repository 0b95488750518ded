/**
 * The manual's pictures in the package. VS Code's page for an extension shows only pictures that it can fetch by
 * `https:`, and none from the package. A walkthrough does show those.
 */

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import manifest from "../package.json";
import { EXTENSION, REPOSITORY } from "./folders";

export const PACKAGED_README = "dist/README.md";

const PICTURE = /!\[([^\]]*)\]\(\.\.\/docs\/images\/([^)]+)\)(\s*)/g;

/** The README with its pictures at `address`. Without one they are left out, since they would show as broken. */
export function withPicturesAt(address: string | undefined, readme: string): string {
  return readme.replace(PICTURE, (_, text: string, file: string, blanks: string) =>
    address ? `![${text}](${address.replace(/\/$/, "")}/${file})${blanks}` : "",
  );
}

/** Writes the README to be packaged, and copies the walkthrough's pictures. */
export function bundlePictures(address: string | undefined): void {
  const readme = readFileSync(path.join(EXTENSION, "README.md"), "utf8");
  writeFileSync(path.join(EXTENSION, PACKAGED_README), withPicturesAt(address, readme));
  for (const { media } of manifest.contributes.walkthroughs.flatMap(({ steps }) => steps)) {
    const copy = path.join(EXTENSION, media.image);
    mkdirSync(path.dirname(copy), { recursive: true });
    copyFileSync(path.join(REPOSITORY, "docs", "images", path.basename(copy)), copy);
  }
}
