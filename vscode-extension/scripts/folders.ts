import * as path from "node:path";

export const EXTENSION = path.resolve(__dirname, "..");
export const REPOSITORY = path.dirname(EXTENSION);
