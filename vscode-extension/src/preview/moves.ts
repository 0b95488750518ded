/** Where a file is after it, or a folder above it, was renamed. All three are URIs. */
export function afterMove(file: string, oldUri: string, newUri: string): string {
  return file === oldUri || file.startsWith(`${oldUri}/`) ? newUri + file.slice(oldUri.length) : file;
}
