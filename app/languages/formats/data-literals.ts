import type { Span } from "../../text/span.ts";

type LiteralLister = (text: string) => Span[];

const DOUBLE_QUOTED = String.raw`"([^"\\\n]*(?:\\.[^"\\\n]*)*)"`;
const SINGLE_QUOTED = String.raw`'([^'\n]*)'`;
/** As in SQL and YAML, where a quote is escaped by doubling it. */
const DOUBLED_SINGLE_QUOTED = String.raw`'((?:[^'\n]|'')*)'`;
/** An unquoted value without the characters at which a shell would start a command or a substitution. */
const PLAIN_VALUE = String.raw`([^\s"'${"`"};|&<>()]+)(?=[ \t]*(?:[ \t]#.*)?\r?$)`;

/** Returns a tokenizer whose tokens match `alternatives`. A capture group is the content of a literal. */
function createLiteralLister(...alternatives: string[]): LiteralLister {
  return (text) =>
    Array.from(text.matchAll(new RegExp(alternatives.join("|"), "dgm"))).flatMap(({ indices }) => {
      const [start, end] = indices!.slice(1).find(Boolean) ?? [0, 0];
      return start < end ? { start, end } : [];
    });
}

/** Consumes an unterminated string, so that each of its quotes is not the start of another scan. */
const UNTERMINATED = String.raw`["'].*`;

export const listJsonLiterals = createLiteralLister(
  DOUBLE_QUOTED,
  String.raw`//.*|/\*[^]*?(?:\*/|(?![^]))`,
  String.raw`(?<![\w.])(\d+)\b`,
  UNTERMINATED,
);

export const listEnvironmentLiterals = createLiteralLister(
  String.raw`^[ \t]*[#;].*`,
  String.raw`^[^=\n]{1,200}=[ \t]*(?:${DOUBLE_QUOTED}|${SINGLE_QUOTED}|${PLAIN_VALUE}|"[^"]*"|'[^']*')`,
);

export const listTomlLiterals = createLiteralLister(
  String.raw`"""[^]*?(?:"""|(?![^]))|'''[^]*?(?:'''|(?![^]))`,
  DOUBLE_QUOTED,
  SINGLE_QUOTED,
  "#.*",
  UNTERMINATED,
);

export const listHclLiterals = createLiteralLister(
  String.raw`<<-?(?=\w)[^]*?(?:^[ \t]*[A-Z]{3,}\r?$|(?![^]))`,
  DOUBLE_QUOTED,
  String.raw`#.*|//.*|/\*[^]*?(?:\*/|(?![^]))`,
  '".*',
);

export const listXmlLiterals = createLiteralLister(
  String.raw`<!--[^]*?(?:-->|(?![^]))|<!\[CDATA\[[^]*?(?:\]\]>|(?![^]))`,
  String.raw`="([^"<\n]*)"|='([^'<\n]*)'`,
  String.raw`>([^<>\n]+)(?=</)`,
);

export const listSqlLiterals = createLiteralLister(
  // Dialects disagree on whether a backslash escapes a quote, so nothing after such a string is listed.
  String.raw`'(?:[^'\\]|''|\\[^'])*\\'[^]*`,
  DOUBLED_SINGLE_QUOTED,
  String.raw`--.*|#.*|/\*[^]*?(?:\*/|(?![^]))|"[^"]*"|${"`[^`]*`"}|'[^']*'?|\$\w*\$[^]*`,
);

const listYamlScalars = createLiteralLister(
  String.raw`^[ \t]*(?:- )*["']?[\w.-]{1,200}["']?:[ \t]+(?:${DOUBLE_QUOTED}|${DOUBLED_SINGLE_QUOTED}|(?![!*&{[])${PLAIN_VALUE})`,
);

/** Lists the scalars of mappings, outside block scalars, which often hold scripts. */
export function listYamlLiterals(text: string): Span[] {
  let blockIndentation = Infinity;
  const withoutBlocks = text.replaceAll(/^.+$/gm, (line) => {
    const indentation = line.search(/\S|$/);
    if (indentation > blockIndentation || indentation === line.length) return " ".repeat(line.length);
    blockIndentation = /[:-] +[|>][-+\d]* *(?:#.*)?$/.test(line.slice(-200)) ? indentation : Infinity;
    return line;
  });
  return listYamlScalars(withoutBlocks);
}
