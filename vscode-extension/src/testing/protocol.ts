/** The answers to `abl/tests` and `abl/runTests`. */

import type { SourceLocation } from "../panels/protocol";

export interface RouteTest {
  name: string;
  location: SourceLocation;
}

export interface Failure {
  message: string;
  location: SourceLocation;
}

export interface Result extends RouteTest {
  status: "pass" | "fail" | "unknown" | "error";
  message: string;
  failures: Failure[];
}
