import assert from "node:assert/strict";
import { test } from "node:test";
import { tokenize } from "./tokens";

const SECTION = "keyword.control.section";
const KEY = "entity.name.tag";
const AGENT = "entity.name.type";
const STEP = "entity.name.function.step";
const FUNCTION = "entity.name.function";
const COMMENT = "comment.line.number-sign";
const QUOTED = "string.quoted.double";
const PLAIN = "string.unquoted.plain";
const BLOCK = "string.unquoted.block";
const VARIABLE = "variable.other";
const KEYWORD = "keyword.control";
const OPERATOR = "keyword.operator";
const WORD_OPERATOR = "keyword.operator.expression";
const NUMBER = "constant.numeric";

/** Tests that each piece is a token, with that scope wherever it occurs. */
function highlights(name: string, lines: string[], expected: Record<string, string>): void {
  test(name, async () => {
    const tokens = await tokenize(lines.join("\n"));
    const scopesOf = (piece: string) => new Set(tokens.filter(({ text }) => text === piece).map(({ scope }) => scope));
    const actual = Object.keys(expected).map((piece) => [piece, [...scopesOf(piece)].join(" and ")]);
    assert.deepEqual(Object.fromEntries(actual), expected);
  });
}

highlights(
  "headers and sections",
  ["SUPERVISOR: Desk # front", "GOAL: Lend books", "USE BEHAVIOR_PROFILE: quiet", "MEMORY:"],
  {
    SUPERVISOR: SECTION,
    Desk: AGENT,
    "# front": COMMENT,
    GOAL: SECTION,
    "Lend books": PLAIN,
    "USE BEHAVIOR_PROFILE": SECTION,
    MEMORY: SECTION,
  },
);

highlights(
  "keys, list items and constants",
  ["HANDOFF:", "  - TO: Loans", "    RETURN: true", "    X-Shelf: 12", "    recall: tool:find:after", "  - user.card"],
  {
    "-": "punctuation.definition.list.begin",
    TO: KEY,
    Loans: AGENT,
    RETURN: KEY,
    true: "constant.language",
    "X-Shelf": KEY,
    12: NUMBER,
    "tool:find:after": PLAIN,
    "user.card": VARIABLE,
  },
);

highlights("inline lists and maps", ['  pass: [card, "due date", {limit: 3}] # few'], {
  card: PLAIN,
  "due date": QUOTED,
  limit: KEY,
  3: NUMBER,
  "# few": COMMENT,
});

highlights(
  "whole-line and trailing comments",
  [
    "# top",
    "MEMORY: # a",
    "  - card # b",
    "    // c",
    "    SCOPE: user #d",
    '    note: "x" # e',
    "    WHEN: n > 1 // f",
  ],
  {
    "# top": COMMENT,
    "# a": COMMENT,
    "# b": COMMENT,
    "// c": "comment.line.double-slash",
    "#d": COMMENT,
    "# e": COMMENT,
    "// f": "comment.line.double-slash",
  },
);

highlights(
  "signs in strings and prose open nothing",
  ['  a: "shelf # 4"', "  b: The reader's #1 choice # why", "  c: file://shelf/a#b", String.raw`  d: "say \"hi\""`],
  {
    "shelf # 4": QUOTED,
    "The reader's #1 choice": PLAIN,
    "# why": COMMENT,
    "file://shelf/a#b": PLAIN,
    '\\"': "constant.character.escape",
  },
);

highlights(
  "a block is text, whatever it looks like, until the indentation ends",
  ["PERSONA: | # manner", "  # Heading", "", "  KEY: value", "# after", "GOAL: x"],
  { PERSONA: SECTION, "# manner": COMMENT, "# Heading": BLOCK, "KEY: value": BLOCK, "# after": COMMENT, GOAL: SECTION },
);

highlights(
  "a block on a list item ends at the item's next key",
  ["  - RESPOND: |", "      Done: yes", "    THEN: finish", "  - |", "    # item", "  - last"],
  { "Done: yes": BLOCK, THEN: KEY, "# item": BLOCK, last: VARIABLE },
);

highlights(
  "templates in strings, prose and blocks",
  [
    '  a: "Hello {{reader}}, {{UPPER(title)}} is in"',
    "  b: Due {{due}} soon",
    "  c: |",
    "    {{#if late}}Pay{{else}}Thanks{{/if}}",
    '  d: "{{JOIN(tags, "-")}} tail"',
  ],
  {
    "{{": "punctuation.definition.template-expression.begin",
    reader: VARIABLE,
    UPPER: FUNCTION,
    "is in": QUOTED,
    due: VARIABLE,
    soon: PLAIN,
    "#if": KEYWORD,
    else: KEYWORD,
    "/if": KEYWORD,
    Pay: BLOCK,
    tail: QUOTED,
  },
);

highlights(
  "conditions, also over several lines",
  [
    "  - WHEN: card IS NOT SET OR LENGTH(loans) >= 5",
    "      AND title contains 'atlas'",
    "    EXIT_WHEN: >-",
    "      done",
  ],
  {
    card: VARIABLE,
    "IS NOT SET": WORD_OPERATOR,
    OR: WORD_OPERATOR,
    LENGTH: FUNCTION,
    ">=": OPERATOR,
    5: NUMBER,
    AND: WORD_OPERATOR,
    contains: WORD_OPERATOR,
    atlas: "string.quoted.single",
    done: VARIABLE,
  },
);

highlights(
  "constraints, assignments and verb phrases",
  ["  - REQUIRE fines < 10 BEFORE calling lend", "    ON_FAIL: HANDOFF Fines", "  SET:", "    total = total + 1"],
  { REQUIRE: KEYWORD, "BEFORE calling": KEYWORD, HANDOFF: KEYWORD, Fines: AGENT, total: VARIABLE, "=": OPERATOR },
);

highlights("a verb inside a message is prose", ["  note: Please COMPLETE the form", "  GOAL: COMPLETE every loan"], {
  "Please COMPLETE the form": PLAIN,
  "COMPLETE every loan": PLAIN,
});

highlights(
  "tool signatures",
  [
    "TOOLS:",
    "  find(title: string, limit?: number = 5) -> {hits: Book[]}",
    "    method: GET",
    "  ping()",
    "    -> {up: boolean}",
  ],
  {
    find: FUNCTION,
    title: "variable.parameter",
    limit: "variable.parameter",
    string: "support.type",
    5: NUMBER,
    "->": OPERATOR,
    Book: "support.type",
    method: KEY,
    ping: FUNCTION,
    boolean: "support.type",
  },
);

highlights(
  "steps, indented or in column 0, only within FLOW",
  [
    "FLOW:",
    "  steps:",
    "    - a",
    "  greet:",
    "    options:",
    "finish:",
    "  params:",
    "  THEN: COMPLETE",
    "MEMORY:",
    "  session:",
  ],
  {
    steps: KEY,
    greet: STEP,
    options: KEY,
    finish: STEP,
    params: KEY,
    COMPLETE: KEYWORD,
    MEMORY: SECTION,
    session: KEY,
  },
);

for (const unfinished of ['a: "open', "a: [1, {b", 'a: "{{x', "WHEN: f('", "find(a: "]) {
  highlights(`the line after ${unfinished} is unharmed`, [`  ${unfinished}`, "  next: 1"], { next: KEY, 1: NUMBER });
}

highlights(
  "a route test",
  [
    "TEST: the ID comes back # why",
    "ROUTE: Desk -> Checker",
    "EXPECT:",
    "  - seat IS NOT SET",
    "# between",
    'TOOLS: find = {state: "paid"}',
    "RUN: verify",
    "AFTER: count == 2",
  ],
  {
    TEST: SECTION,
    "the ID comes back": "entity.name.section",
    "# why": COMMENT,
    ROUTE: SECTION,
    Desk: AGENT,
    Checker: AGENT,
    EXPECT: SECTION,
    seat: VARIABLE,
    "IS NOT SET": WORD_OPERATOR,
    "# between": COMMENT,
    TOOLS: SECTION,
    find: VARIABLE,
    RUN: SECTION,
    verify: STEP,
    AFTER: SECTION,
    "2": NUMBER,
  },
);
