/** Runs the grammar in the editor's own TextMate engine. */

import { readFileSync } from "node:fs";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";
import { grammar } from "../syntaxes/grammar";

export interface Token {
  text: string;
  scope: string;
}

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: (patterns) => new OnigScanner(patterns),
    createOnigString: (text) => new OnigString(text),
  })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(JSON.stringify(grammar), "grammar.json")),
});

/** Each piece of the text, trimmed, with its innermost scope. */
export async function tokenize(source: string): Promise<Token[]> {
  const tokenizer = await registry.loadGrammar(grammar.scopeName);
  if (!tokenizer) {
    throw new Error("The grammar did not load.");
  }
  let state = INITIAL;
  return source.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = tokenizer.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex).trim(),
      scope: scopes.at(-1)?.replace(/\.agent-abl$/, "") ?? "",
    }));
  });
}
