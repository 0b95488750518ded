/** The server knows only `file:` URIs, so each other file system of the workspace gets a folder at the top. */

/** The file systems that these folders are on, but for the disk. Each is a URI with `{path}` for its path. */
export function originsOf(folders: string[]): string[] {
  return [...new Set(folders.map((folder) => split(folder).origin))].filter((origin) => origin !== "file://{path}");
}

export class Mounts {
  private readonly origins: string[];

  constructor(folders: string[]) {
    this.origins = originsOf(folders);
  }

  /** A URI on no workspace folder's file system stays as it is. */
  toServer(uri: string): string {
    const { origin, path } = split(uri);
    const index = this.origins.indexOf(origin);
    return index < 0 ? uri : `file:///.mount-${index}${path}`;
  }

  toEditor(uri: string): string {
    const [, index, path = "/"] = /^file:\/\/\/\.mount-(\d+)(\/.*)?$/.exec(uri) ?? [];
    const origin = this.origins[Number(index)];
    // On Windows a drive without its slash is that drive's working directory.
    return origin ? origin.replace("{path}", () => path) : uri.replace(/^file:\/\/\/[a-z]%3A$/i, "$&/");
  }

  /** The message as JSON, with the server's URIs. */
  write(message: unknown): string {
    return JSON.stringify(message, (key, value: unknown) => (isUri(key, value) ? this.toServer(value) : value));
  }

  /** The message in this JSON, with the editor's URIs. */
  read(body: string): unknown {
    return JSON.parse(body, (key, value: unknown) => (isUri(key, value) ? this.toEditor(value) : value));
  }
}

/** The protocol and our own requests name every URI `uri` or `...Uri`. A user's text is never under such a key. */
function isUri(key: string, value: unknown): value is string {
  return typeof value === "string" && (key === "uri" || key.endsWith("Uri"));
}

function split(uri: string): { origin: string; path: string } {
  const [, before = "", path = "", after = ""] = /^([^:]+:(?:\/\/[^/?#]*)?)([^?#]*)(.*)$/.exec(uri) ?? [];
  return { origin: `${before}{path}${after}`, path };
}
