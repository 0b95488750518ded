import { access, constants } from "node:fs/promises";
import * as path from "node:path";

/** `-I` ignores PYTHON* variables, the user's packages and the working directory; `-S` ignores site-packages. */
export const ISOLATED = ["-I", "-S"];

export function serverArguments(launcher: string, bytecodeFolder?: string): string[] {
  const keepBytecode = bytecodeFolder ? ["-X", `pycache_prefix=${bytecodeFolder}`] : [];
  return [...ISOLATED, ...keepBytecode, launcher, "serve", "--stdio"];
}

/**
 * A folder in the storage, if Python cannot keep its bytecode in the extension's own.
 * It is the second choice, since Python then compiles its standard library again too.
 */
export function spareBytecodeFolder(extension: string, storage: string): Promise<string | undefined> {
  return access(extension, constants.W_OK).then(
    () => undefined,
    () => path.join(storage, "bytecode"),
  );
}
