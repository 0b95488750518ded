/** The extension's end of a worker: it carries messages both ways, and answers the questions about files. */

import type { Answer, FromWorker, Question, StartThread, Thread } from "./messages";
import type { Mounts } from "./mounts";

/** More would run out of file handles, or swamp a file system that is a web service. */
const MOST_AT_ONCE = 32;

export interface Surface {
  mounts: Mounts;
  answer: (question: Question) => Promise<Answer>;
  receive: (message: unknown) => void;
  log: (line: string) => void;
  onExit: () => void;
}

export class Bridge {
  private thread: Thread | undefined;

  constructor(
    start: StartThread,
    private readonly surface: Surface,
  ) {
    this.thread = start((message) => {
      if (this.thread) this.receive(message);
    });
  }

  send(message: { jsonrpc: string; method?: string }): void {
    this.thread?.post({ type: "message", method: message.method ?? "", body: this.surface.mounts.write(message) });
  }

  close(): void {
    this.thread?.terminate();
    this.thread = undefined;
  }

  private receive(message: FromWorker): void {
    switch (message.type) {
      case "message":
        this.surface.receive(this.surface.mounts.read(message.body));
        break;
      case "questions":
        void this.answerAll(message.id, message.questions);
        break;
      case "log":
        this.surface.log(message.line);
        break;
      case "exit":
        this.close();
        this.surface.onExit();
    }
  }

  private async answerAll(id: number, questions: Question[]): Promise<void> {
    const { mounts, answer } = this.surface;
    const answers: Answer[] = [];
    // The lanes share one iterator, so each takes the next question that is left.
    const left = questions.entries();
    const lane = async () => {
      for (const [index, { ask, uri }] of left) {
        const found = await answer({ ask, uri: mounts.toEditor(uri) });
        answers[index] = "uri" in found && found.uri ? { ...found, uri: mounts.toServer(found.uri) } : found;
      }
    };
    await Promise.all(Array.from({ length: MOST_AT_ONCE }, lane));
    this.thread?.post({ type: "answers", id, answers });
  }
}
