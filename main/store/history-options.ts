// The options of History's filters. Each query seeks once for each distinct value, whatever the number of rows.
import type { DisplayText } from "../../app/display/display-text.ts";
import type { HistoryFilterOptions, HistorySessionView } from "../../app/protocol/history.ts";
import type { Database } from "./database.ts";

const MAX_LISTED_SESSIONS = 50;

export function listFilterOptions(database: Database): HistoryFilterOptions {
  const agents = database.queryRows<{ value: DisplayText }>(selectDistinct("agent"));
  const directories = database.queryRows<{ value: DisplayText; repository: DisplayText | null }>(
    `SELECT value, (SELECT max(repository) FROM history WHERE folder = value AND repository IS NOT NULL) AS repository
     FROM (${selectDistinct("folder")})`,
  );
  const sessions = database.queryRows<{ value: string }>(
    `SELECT value FROM (${selectDistinct("session")})
     ORDER BY (SELECT max(id) FROM history WHERE session = value) DESC LIMIT ${MAX_LISTED_SESSIONS}`,
  );
  return {
    agents: agents.map(({ value }) => value),
    repositories: [...new Set(directories.flatMap(({ repository }) => repository ?? []))].sort(),
    folders: directories.flatMap(({ value, repository }) => (repository === null ? value : [])),
    sessions: describeSessions(
      database,
      sessions.map(({ value }) => value),
    ),
  };
}

/** Names each of `sessions` by its newest entry, in the order given. */
export function describeSessions(database: Database, sessions: string[]): HistorySessionView[] {
  return database
    .queryRows<HistorySessionView>(
      `SELECT session, agent, folder, repository, branch, remote,
         (SELECT arrivedAt FROM history WHERE session = value ORDER BY id LIMIT 1) AS startedAt,
         EXISTS (SELECT 1 FROM turns WHERE session = value) AS hasTurns
       FROM json_each(?) AS listed JOIN history ON history.id = (
         SELECT id FROM history WHERE session = value AND ending IS NOT 'restored' ORDER BY id DESC LIMIT 1)
       ORDER BY listed.key`,
      JSON.stringify(sessions),
    )
    .map((row) => ({ ...row, remote: Boolean(row.remote), hasTurns: Boolean(row.hasTurns) }));
}

/** Returns a query for the distinct non-empty values of `column`, in order. An index must start with that column. */
function selectDistinct(column: "agent" | "folder" | "session"): string {
  return `WITH RECURSIVE distinctValues (value) AS (
      SELECT '' UNION ALL
      SELECT (SELECT min(${column}) FROM history WHERE ${column} > value) FROM distinctValues WHERE value IS NOT NULL
    ) SELECT value FROM distinctValues WHERE value <> ''`;
}
