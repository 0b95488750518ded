/** Lists the route tests in the Testing view, and runs them. */

import * as vscode from "vscode";
import { isAbl } from "../documents";
import { messageOf } from "../errors";
import { spelled, toLocation } from "../locations";
import type { Server } from "../server/server";
import { byFile, label, type ListedTest, outputOf, verdict } from "./model";
import type { Result, RouteTest } from "./protocol";

const DEBOUNCE_MS = 300;

export class TestingView implements vscode.Disposable {
  /** Made for the first test, since it puts the Testing view's icon in the activity bar. */
  private controller: vscode.TestController | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly listeners: vscode.Disposable;
  private listed = "[]";
  private hasFreshResults = false;

  constructor(
    private readonly server: Server,
    private readonly output: vscode.LogOutputChannel,
  ) {
    this.listeners = vscode.Disposable.from(
      server.onProjectChanged(() => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => void this.discover(), DEBOUNCE_MS);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (this.hasFreshResults && contentChanges.length && isAbl(document)) {
          this.hasFreshResults = false;
          this.controller?.invalidateTestResults();
        }
      }),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
    this.controller?.dispose();
  }

  /** Without a server, the list stays as it is. */
  private async discover(): Promise<void> {
    const tests = await this.server.request<RouteTest[]>("abl/tests", {}).catch((error: unknown) => {
      this.output.warn(`The tests could not be listed. ${messageOf(error)}`);
    });
    const listed = JSON.stringify(tests);
    if (tests && listed !== this.listed) {
      this.listed = listed;
      const controller = (this.controller ??= this.createController());
      controller.items.replace([...byFile(tests)].map(([uri, own]) => fileItem(controller, spelled(uri), own)));
    }
  }

  private createController(): vscode.TestController {
    const controller = vscode.tests.createTestController("abl", "ABL Route Tests");
    controller.refreshHandler = () => this.discover();
    controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, (request) => this.run(controller, request), true);
    return controller;
  }

  private async run(controller: vscode.TestController, request: vscode.TestRunRequest): Promise<void> {
    // Tests are asked for by line, and an edit may just have moved them.
    await this.discover();
    const run = controller.createTestRun(request);
    const files = childrenOf(controller.items).map((file) => ({
      file,
      tests: childrenOf(file.children).filter((test) => isAskedFor(test, request)),
    }));
    for (const test of files.flatMap(({ tests }) => tests)) {
      run.enqueued(test);
    }
    for (const { file, tests } of files) {
      if (tests.length && !run.token.isCancellationRequested) {
        await this.runFile(file, tests, run);
      }
    }
    run.end();
    this.hasFreshResults = true;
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
  run.appendOutput(outputOf(result), undefined, test);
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
