import * as path from "node:path";

export const EXTENSION = path.resolve(__dirname, "..");
export const REPOSITORY = path.dirname(EXTENSION);
export const LIBS = path.join(EXTENSION, "bundled", "libs");
export const RUNTIME = path.join(EXTENSION, "dist", "wasm");
