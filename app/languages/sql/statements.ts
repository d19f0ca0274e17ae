import type { FindingType } from "../../findings/catalog.ts";
import type { SqlToken } from "./tokens.ts";

/** The finding for `DROP` by the kind of object. An index, view or trigger holds no data. */
const DROPPED_OBJECTS: Record<string, FindingType> = {
  DATABASE: "drops-database",
  SCHEMA: "drops-database",
  KEYSPACE: "drops-database",
  TABLESPACE: "drops-database",
  TABLE: "drops-table",
  TABLES: "drops-table",
  COLUMN: "drops-table",
  PARTITION: "drops-table",
  USER: "drops-table",
  ROLE: "drops-table",
  OWNED: "drops-table",
};
/** After these, `DELETE`, `UPDATE` and `TRUNCATE` name an event, a lock or a privilege. */
const NON_STATEMENT_PREFIXES = new Set([
  "ON",
  "FOR",
  "BEFORE",
  "AFTER",
  "OF",
  "OR",
  "DO",
  "KEY",
  "GRANT",
  "REVOKE",
  "SELECT",
  ",",
  ".",
]);
const KEPT_BY_ALTER = /^(?:CONSTRAINT|DEFAULT|NOT|INDEX|KEY|PRIMARY|FOREIGN|CHECK|IDENTITY|EXPRESSION)$/;
/** The number of tokens in which the `SET` of an `UPDATE` is expected. */
const MAX_TABLE_REFERENCE_LENGTH = 60;

export interface StatementRisk {
  type: FindingType;
  from: number;
  to: number;
}

/** Lists the destructive operations in the tokens of one statement, including those in `WITH` and `BEGIN`. */
export function findStatementRisks(tokens: SqlToken[]): StatementRisk[] {
  if (tokens[0]?.text === "EXPLAIN" && !tokens.some(({ text }) => /^ANALY[SZ]E$/.test(text))) return [];
  const risks: StatementRisk[] = [];
  // The row change that awaits its `WHERE`, for each open parenthesis.
  const openChanges: (StatementRisk | undefined)[] = [undefined];
  for (const [index, { text, from }] of tokens.entries()) {
    if (text === "(") openChanges.push(undefined);
    else if (text === ")" && openChanges.length > 1) openChanges.pop();
    else if (text === "WHERE") {
      const change = openChanges.at(-1);
      if (change && !isTautology(tokens, index + 1)) change.type = "changes-rows";
    } else {
      const type = classifyKeyword(tokens, index);
      if (!type) continue;
      const risk = {
        type: type === "changes-every-row" && tokens[0]!.text === "MERGE" ? "changes-rows" : type,
        from,
        to: tokens.at(-1)!.to,
      };
      risks.push(risk);
      if (type === "changes-every-row") openChanges[openChanges.length - 1] = risk;
    }
  }
  return risks;
}

function classifyKeyword(tokens: SqlToken[], index: number): FindingType | undefined {
  const { text } = tokens[index]!;
  const next = tokens[index + 1];
  if (!next || (NON_STATEMENT_PREFIXES.has(tokens[index - 1]?.text ?? "") && text !== "DROP"))
    return undefined;
  if (text === "DROP") {
    if (Object.hasOwn(DROPPED_OBJECTS, next.text)) return DROPPED_OBJECTS[next.text];
    const dropsColumn =
      tokens[0]!.text === "ALTER" && tokens[1]!.text === "TABLE" && !KEPT_BY_ALTER.test(next.text);
    return dropsColumn || tokens.at(-1)!.text === "CASCADE" ? "drops-table" : undefined;
  }
  if (text === "TRUNCATE") return next.kind !== "symbol" || next.text === "[" ? "drops-table" : undefined;
  if (text === "DELETE")
    return next.text === "FROM" || (index === 0 && next.kind !== "symbol") ? "changes-every-row" : undefined;
  const isUpdate =
    text === "UPDATE" &&
    tokens.slice(index, index + MAX_TABLE_REFERENCE_LENGTH).some((token) => token.text === "SET");
  return isUpdate ? "changes-every-row" : undefined;
}

function isTautology(tokens: SqlToken[], index: number): boolean {
  return /^(?:TRUE|1|(\d+) = \1)(?: \).*)?$/.test(
    tokens
      .slice(index, index + 4)
      .map(({ text }) => text)
      .join(" "),
  );
}
