/** The TextMate grammar. Only blocks that end by indentation span lines, so a half-typed line spoils no other. */

const r = String.raw;

type Captures = Record<number, { name?: string; patterns?: Rule[] }>;

interface Rule {
  include?: string;
  name?: string;
  contentName?: string;
  match?: string;
  begin?: string;
  end?: string;
  captures?: Captures;
  beginCaptures?: Captures;
  endCaptures?: Captures;
  patterns?: Rule[];
}

const scope = (name: string) => ({ name: `${name}.agent-abl` });
const token = (name: string, match: string): Rule => ({ ...scope(name), match });
const include = (...names: string[]): Rule[] => names.map((name) => ({ include: `#${name}` }));
const within = (...names: string[]) => ({ patterns: include(...names) });

const NAME = r`[A-Za-z_]\w*`;
const KEY = r`(?:[A-Za-z_][\w.-]*|"[^"]*")`;
const COLON = r`:(?=\s|$)`;
const REST_IS_COMMENT = r`(?=\s*(?:#.*)?$)`;
const SECTION = r`(?:USE BEHAVIOR_PROFILE|[A-Z][A-Z0-9_]*)`;
const EXPRESSION_KEY = r`(?i:(?:\w+_)?WHEN|IF|CHECK|CONDITION|FILTER|FOR_EACH|KEY_BY|REQUIRE|WARN|RESTRICT|SET|STORE|CALL|CLEAR)`;
const ACTION_KEY = r`(?i:THEN|GOTO|ON_FAIL|ON_FAILURE|ON_EXHAUSTED|ACTION)`;
const TARGET_KEY = r`(?:TO|AGENT|HANDOFF|DELEGATE|HANDOFF_TARGET)`;
const VERB = r`(?:HANDOFF|DELEGATE|ROUTE_TO|ESCALATE|RESPOND|COMPLETE|CONTINUE|RESUME|RETRY(?:_STEP)?|BLOCK|GOTO|CALL)`;

const dash = scope("punctuation.definition.list.begin");
const colon = scope("punctuation.separator.key-value");
const blockIndicator = scope("keyword.control.flow.block-scalar");

/** A key, and the rest of its line read by `value`. */
function pair(key: string, ...value: string[]): Rule {
  return {
    begin: r`(${key})(${COLON})`,
    beginCaptures: { 1: within("key"), 2: colon },
    end: "$",
    patterns: include(...value),
  };
}

/** A `|` or `>` value, which lasts while lines lie deeper than its key; after a dash the key is further in. */
function blocks(key: string, content: Pick<Rule, "contentName" | "patterns">): Rule {
  const head = r`(${key})(:)\s*([|>][+-]?)(?:\s+(#.*))?\s*$`;
  const comment = scope("comment.line.number-sign");
  return {
    patterns: [
      {
        begin: r`^([ \t]*)(-)( +)${head}`,
        beginCaptures: { 2: dash, 4: within("key"), 5: colon, 6: blockIndicator, 7: comment },
        end: r`^(?!\1 \3\s|\s*$)`,
        ...content,
      },
      {
        begin: r`^([ \t]*)${head}`,
        beginCaptures: { 2: within("key"), 3: colon, 4: blockIndicator, 5: comment },
        end: r`^(?!\1\s|\s*$)`,
        ...content,
      },
    ],
  };
}

function quoted(kind: string, quote: string): Rule {
  return {
    ...scope(`string.quoted.${kind}`),
    begin: quote,
    end: `${quote}|$`,
    patterns: [token("constant.character.escape", r`\\.`), ...include("template")],
  };
}

const blockText = { contentName: scope("string.unquoted.block").name, patterns: include("template") };

const repository: Record<string, Rule> = {
  line: {
    patterns: [
      token("comment.line.number-sign", r`^\s*#.*$`),
      token("comment.line.double-slash", r`^\s*//.*$`),
      blocks(EXPRESSION_KEY, within("expression")),
      blocks(KEY, blockText),
      {
        begin: r`^([ \t]*)(-) +([|>][+-]?)\s*$`,
        beginCaptures: { 2: dash, 3: blockIndicator },
        end: r`^(?!\1\s|\s*$)`,
        ...blockText,
      },
      ...include("signature"),
      {
        begin: r`^\s*(?:(-)(?:\s+|$))?(?=\S|$)`,
        beginCaptures: { 1: dash },
        end: "$",
        patterns: include("entry"),
      },
    ],
  },
  entry: {
    patterns: [
      {
        match: r`\G(${TARGET_KEY})(:)\s+(${NAME})${REST_IS_COMMENT}`,
        captures: { 1: within("key"), 2: colon, 3: scope("entity.name.type") },
      },
      pair(r`\G${EXPRESSION_KEY}`, "expression"),
      pair(r`\G${ACTION_KEY}`, "action", "value"),
      pair(r`\G(?:${SECTION}|${KEY})`, "value"),
      {
        // Constraints, branches, assignments, arrow lines and the later lines of a condition.
        begin: r`\G(?=(?:REQUIRE|WARN|RESTRICT|LIMIT|IF|AND|OR|NOT)\s|&&|\|\||[\w.\[\]]+\s*(?:[=!<>]=|[=<>]|->)\s)`,
        end: "$",
        patterns: include("expression"),
      },
      token("variable.other", r`\G(?!${VERB}\b)${NAME}(?:\.\w+)*${REST_IS_COMMENT}`),
      ...include("action", "value"),
    ],
  },
  key: {
    patterns: [token("keyword.control.section", r`^${SECTION}\b`), token("entity.name.tag", ".+")],
  },
  header: {
    match: r`^(AGENT|SUPERVISOR|BEHAVIOR_PROFILE)(:)[ \t]*([^\s#]+)?(?:\s+(#.*))?`,
    captures: {
      1: scope("keyword.control.section"),
      2: colon,
      3: scope("entity.name.type"),
      4: scope("comment.line.number-sign"),
    },
  },
  // The keys of a route test. They stand at the margin, where an agent has none of them but TOOLS.
  test: {
    patterns: [
      {
        match: r`^(TEST)(:)[ \t]*(.*?)(?:\s+(#(?:\s.*)?))?$`,
        captures: {
          1: scope("keyword.control.section"),
          2: colon,
          3: scope("entity.name.section"),
          4: scope("comment.line.number-sign"),
        },
      },
      pair("^ROUTE", "route"),
      pair("^RUN", "step"),
      {
        begin: r`^(GIVEN|STORED|EXPECT|ANSWERS|REFUSED|AFTER|TOOLS(?=:\s*\w+\s*=))(${COLON})`,
        beginCaptures: { 1: scope("keyword.control.section"), 2: colon },
        end: r`^(?=[^\s#-])`,
        patterns: [
          token("comment.line.number-sign", r`^\s*#.*$`),
          { match: r`^\s*(-)(?=\s|$)`, captures: { 1: dash } },
          ...include("expression"),
        ],
      },
    ],
  },
  route: { patterns: [...include("comment"), token("keyword.operator", "->"), token("entity.name.type", NAME)] },
  step: { patterns: [...include("comment"), token("entity.name.function.step", NAME)] },
  flow: {
    begin: r`^(FLOW)(:)(?:\s+(#.*))?\s*$`,
    beginCaptures: { 1: scope("keyword.control.section"), 2: colon, 3: scope("comment.line.number-sign") },
    end: r`^(?=${SECTION}:)`,
    patterns: [
      {
        begin: r`^( {0,2}|\t)(?!(?:steps|entry_point|global_digressions):)(${NAME})(:)(?:\s+(#.*))?\s*$`,
        beginCaptures: { 2: scope("entity.name.function.step"), 3: colon, 4: scope("comment.line.number-sign") },
        end: r`^(?!\1\s|\s*(?:#|$))`,
        patterns: include("line"),
      },
      ...include("line"),
    ],
  },
  signature: {
    begin: r`^\s+(?:(${NAME})(?=\((?:\s*\)|\s*${NAME}\??\s*:))|(?=->\s*\{))`,
    beginCaptures: { 1: scope("entity.name.function") },
    end: "$",
    patterns: [
      ...include("comment", "string", "constant"),
      token("variable.parameter", r`${NAME}(?=\??\s*:)`),
      token("support.type", NAME),
      token("keyword.operator", r`->|[?=]`),
    ],
  },
  action: {
    begin: r`(?=\b${VERB}\b)`,
    end: "$",
    patterns: [
      {
        match: r`\b(HANDOFF|DELEGATE|ROUTE_TO)\s+(${NAME})`,
        captures: { 1: scope("keyword.control"), 2: scope("entity.name.type") },
      },
      token("keyword.control", r`\b${VERB}\b|\b(?:with REASON|WITH)(?=:)`),
      ...include("comment", "template"),
      quoted("double", '"'),
    ],
  },
  value: {
    patterns: [
      ...include("comment", "string", "collection"),
      token("constant.language", r`(?:true|false|null)${REST_IS_COMMENT}`),
      token("constant.numeric", r`-?\d+(?:\.\d+)?${REST_IS_COMMENT}`),
      token("string.unquoted.plain", r`[\w.-]+(?=\s+#)`),
      ...include("prose"),
    ],
  },
  // In prose an apostrophe opens no string, and `#1` no comment.
  prose: {
    ...scope("string.unquoted.plain"),
    begin: r`(?=\S)`,
    end: r`(?=\s+#(?:\s|$))|$`,
    patterns: include("template"),
  },
  collection: {
    begin: r`\[|\{(?!\{)`,
    end: r`[\]}]|$`,
    patterns: [
      ...include("comment", "template", "collection"),
      token("entity.name.tag", r`${KEY}(?=\s*:)`),
      ...include("string", "constant"),
      token("string.unquoted.plain", r`[^\s,:\[\]{}]+`),
    ],
  },
  template: {
    ...scope("meta.template.expression"),
    begin: r`\{\{\{?`,
    beginCaptures: { 0: scope("punctuation.definition.template-expression.begin") },
    // A quote with no `}}` after it belongs to the enclosing string.
    end: r`(\}\}\}?)|(?="(?!.*\}\}))|$`,
    endCaptures: { 1: scope("punctuation.definition.template-expression.end") },
    patterns: [
      token("keyword.control", r`\G\s*(?:[#/]\w+|else\b)`),
      token("string.quoted.double", r`\\".*?\\"`),
      ...include("term"),
    ],
  },
  expression: {
    patterns: [token("comment.line.double-slash", r`(?<=\s)//.*$`), ...include("comment", "template", "term")],
  },
  term: {
    patterns: [
      ...include("string", "constant"),
      token("keyword.operator.expression", r`\b(?:IS(?: NOT)? SET|AND|OR|NOT|IN|in|not_in|is_number)\b`),
      token("entity.name.function", r`${NAME}(?=\()`),
      token("keyword.operator.expression", r`\b(?:contains|matches|MATCHES|startsWith|endsWith)\b`),
      token("keyword.control", r`\b(?:REQUIRE|WARN|RESTRICT|LIMIT|IF|WHEN|BEFORE(?: calling| returning)?|${VERB})\b`),
      token("keyword.operator", r`->|[=!<>]=|&&|\|\||[-+*/%=!<>?]`),
      ...include("path"),
    ],
  },
  path: token("variable.other", r`@?${NAME}`),
  string: { patterns: [quoted("double", '"'), quoted("single", "'")] },
  constant: {
    patterns: [
      token("constant.language", r`\b(?:true|false|null|undefined)\b`),
      token("constant.numeric", r`(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])`),
    ],
  },
  comment: token("comment.line.number-sign", r`(?<=\s)#.*$`),
};

export const grammar = {
  name: "Agent Blueprint Language",
  scopeName: "source.agent-abl",
  patterns: include("header", "test", "flow", "line"),
  repository,
};
