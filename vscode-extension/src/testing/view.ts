/** Lists the route tests in the Testing view, and runs them. */

import * as vscode from "vscode";
import { messageOf } from "../errors";
import { toLocation } from "../locations";
import type { Server } from "../server/server";
import { byFile, label, type ListedTest, outputLine, verdict } from "./model";
import type { Result, RouteTest } from "./protocol";

const DEBOUNCE_MS = 300;

export class TestingView implements vscode.Disposable {
  /** Made for the first test, since it puts the Testing view's icon in the activity bar. */
  private controller: vscode.TestController | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly listener: vscode.Disposable;
  private listed = "[]";

  constructor(
    private readonly server: Server,
    output: vscode.LogOutputChannel,
  ) {
    this.listener = server.onProjectChanged(() => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => {
        this.discover().catch((error: unknown) => {
          output.warn(`The tests could not be listed. ${messageOf(error)}`);
        });
      }, DEBOUNCE_MS);
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listener.dispose();
    this.controller?.dispose();
  }

  private async discover(): Promise<void> {
    const tests = await this.server.request<RouteTest[]>("abl/tests", {});
    const listed = JSON.stringify(tests);
    if (listed !== this.listed) {
      this.listed = listed;
      const controller = (this.controller ??= this.createController());
      controller.items.replace([...byFile(tests)].map(([uri, inFile]) => fileItem(controller, uri, inFile)));
    }
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController("abl", "ABL Route Tests");
    controller.refreshHandler = () => this.discover();
    controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request) => this.run(controller, request), true);
    return controller;
  }

  private async run(controller: vscode.TestController, request: vscode.TestRunRequest): Promise<void> {
    // Tests are asked for by line, and an edit may just have moved them. Without a server, each test says so below.
    await this.discover().catch(() => undefined);
    const run = controller.createTestRun(request);
    const files = childrenOf(controller.items).map((file) => ({
      file,
      tests: childrenOf(file.children).filter((test) => isAskedFor(test, request)),
    }));
    files.flatMap(({ tests }) => tests).forEach((test) => {
      run.enqueued(test);
    });
    for (const { file, tests } of files) {
      if (tests.length && !run.token.isCancellationRequested) {
        await this.runFile(file, tests, run);
      }
    }
    run.end();
  }

  private async runFile(file: vscode.TestItem, tests: vscode.TestItem[], run: vscode.TestRun): Promise<void> {
    const waiting = new Map(tests.map((test) => [test.range?.start.line, test]));
    let reason = "The file changed while this test was starting. Run it again.";
    try {
      const params = { uri: file.id, lines: [...waiting.keys()] };
      for (const result of (await this.server.request<Result[] | null>("abl/runTests", params)) ?? []) {
        const { line } = result.location.range.start;
        const test = waiting.get(line);
        if (test?.label === label(result.name)) {
          waiting.delete(line);
          report(result, test, run);
        } else if (result.status === "error") {
          // A file that cannot be read has one result for all its tests.
          reason = result.message;
        }
      }
    } catch (error) {
      reason = messageOf(error);
    }
    for (const test of waiting.values()) {
      run.errored(test, new vscode.TestMessage(reason));
    }
  }
}

/** Items that are there already are kept, and with them their place in the view and their last result. */
function fileItem(controller: vscode.TestController, id: string, tests: ListedTest[]): vscode.TestItem {
  const uri = vscode.Uri.parse(id);
  const file =
    controller.items.get(id) ?? controller.createTestItem(id, label(vscode.workspace.asRelativePath(uri)), uri);
  file.children.replace(
    tests.map((test) => {
      const item = file.children.get(test.id) ?? controller.createTestItem(test.id, label(test.name), uri);
      item.range = toLocation(test.location).range;
      return item;
    }),
  );
  return file;
}

function childrenOf(items: vscode.TestItemCollection): vscode.TestItem[] {
  return Array.from(items, ([, item]) => item);
}

function isAskedFor(test: vscode.TestItem, { include, exclude }: vscode.TestRunRequest): boolean {
  const holdsIt = (item: vscode.TestItem) => item === test || item === test.parent;
  return (include?.some(holdsIt) ?? true) && !exclude?.some(holdsIt);
}

function report(result: Result, test: vscode.TestItem, run: vscode.TestRun): void {
  const { state, messages } = verdict(result);
  run.appendOutput(outputLine(result), undefined, test);
  if (state === "passed") {
    run.passed(test);
  } else {
    run[state](
      test,
      messages.map(({ message, location }) =>
        Object.assign(new vscode.TestMessage(message), { location: toLocation(location) }),
      ),
    );
  }
}
