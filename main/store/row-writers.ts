// Infers which release wrote a history row, which no column records. Release 0.1.0 cannot open a store that 0.2.0 has
// migrated, and ids only increase, so evidence about one row also holds for every earlier or every later row.
import type { HistoryEntry } from "../../app/protocol/bridge.ts";
import type { Database } from "./database.ts";

/** The writer of a row between the two ids is unknown. */
export interface WriterBoundaries {
  /** Release 0.1.0 wrote every row up to this id. */
  lastLegacyId: number;
  /** A later release wrote every row from this id on. */
  firstCurrentId: number;
}

type ToolRow = Pick<HistoryEntry, "id" | "text">;

const NO_ID = Number.MAX_SAFE_INTEGER;
/** Values that release 0.1.0 never wrote. It had no deny rules. */
const CURRENT_ROW_CONDITION = `frontEnd IS NOT NULL OR repository IS NOT NULL OR kind IN ('question', 'plan')
  OR (ending = 'denied' AND "by" IN ('rule', 'caller'))`;
/** Later releases record the front end of every answer. */
const LEGACY_ROW_CONDITION = `"by" = 'user'
  OR arrivedAt < (SELECT max(createdAt) FROM rules, keyCheck WHERE rules.id <= lastLegacyRuleId)`;
const AFTER_CURRENT_RULE_CONDITION = `arrivedAt > (SELECT min(createdAt) FROM rules, keyCheck WHERE rules.id > lastLegacyRuleId)`;

const ARGUMENT_ROW = /^[\w$.-]+: (.*)$/;
const MARKER = /⟨[^⟨⟩]*⟩/g;
/** A value that every release writes without quotes. It is empty for an object, or if it is masked. */
const LITERAL = /^(?:[-+.\deE]*|true|false|null|""|\{\}|\[\])$/;
const QUOTED_ARGUMENT_ROW = /^ *\S+: "(?!"$)/gm;
const SECTION_HEADING = /\n(?:With this environment|In the \w+)\n/;

export function findWriterBoundaries(database: Database, previousVersion: number): WriterBoundaries {
  if (previousVersion === 1) return { lastLegacyId: NO_ID, firstCurrentId: NO_ID };
  const queryId = (
    aggregate: "min" | "max",
    condition: string,
    afterId: number,
    beforeId: number,
  ): number | null =>
    database.queryValue<number | null>(
      `SELECT ${aggregate}(id) FROM history WHERE id > ? AND id < ? AND (${condition})`,
      afterId,
      beforeId,
    )!;
  // Columns are conclusive. Timestamps and text formats only narrow the range that columns leave open.
  const upperId = queryId("min", CURRENT_ROW_CONDITION, 0, NO_ID) ?? NO_ID;
  const lowerId = queryId("max", LEGACY_ROW_CONDITION, 0, upperId) ?? 0;
  let lastLegacyId = lowerId;
  let firstQuotedId: number | undefined;
  const toolRowsSql = "SELECT id, text FROM history WHERE id > ? AND id < ? AND kind = 'tool' ORDER BY id";
  for (const { id, text } of database.iterateRows<ToolRow>(toolRowsSql, lowerId, upperId)) {
    if (hasLegacyArgument(text)) [lastLegacyId, firstQuotedId] = [id, undefined];
    // One quoted string may be a value that has its own quotes, such as a search for a phrase.
    else if (countQuotedArguments(text) > 1) firstQuotedId ??= id;
  }
  const currentId = firstQuotedId ?? upperId;
  return {
    lastLegacyId,
    firstCurrentId: queryId("min", AFTER_CURRENT_RULE_CONDITION, lastLegacyId, currentId) ?? currentId,
  };
}

/** Whether `row` is a tool call whose strings are all quoted, as release 0.2.0 writes them. */
export function isCurrentToolRow({ kind, text }: Pick<HistoryEntry, "kind" | "text">): boolean {
  return kind === "tool" && !hasLegacyArgument(text) && countQuotedArguments(text) > 0;
}

/** Whether the tool call in `transcript` has a string without quotes, or a nested row without indentation. */
function hasLegacyArgument(transcript: string): boolean {
  const rows = getArgumentSection(transcript).split("\n").slice(1);
  return rows.some((row, index) => {
    const value = ARGUMENT_ROW.exec(row)?.[1];
    if (value === "") return /^[^ ]/.test(rows[index + 1] ?? "");
    return value !== undefined && !value.startsWith('"') && !LITERAL.test(value.replace(MARKER, ""));
  });
}

function countQuotedArguments(transcript: string): number {
  return getArgumentSection(transcript).match(QUOTED_ARGUMENT_ROW)?.length ?? 0;
}

function getArgumentSection(transcript: string): string {
  return transcript.split(SECTION_HEADING, 1)[0]!;
}
