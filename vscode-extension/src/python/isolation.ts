/** `-I` ignores PYTHON* variables, the user's packages and the working directory; `-S` ignores site-packages. */
export const ISOLATED = ["-I", "-S"];

export function serverArguments(launcher: string): string[] {
  return [...ISOLATED, launcher, "serve", "--stdio"];
}
