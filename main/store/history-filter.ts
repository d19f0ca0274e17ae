import { sanitizeText } from "../../app/display/sanitize.ts";
import type { HistoryFilter } from "../../app/protocol/bridge.ts";
import { CHAT_PLATFORM_IDS, CHAT_PLATFORMS } from "../../app/protocol/chat.ts";
import { ALLOWED_LABELS, ENDING_LABELS } from "../../app/protocol/ending-labels.ts";

const MAX_TERMS = 8;
const SEARCHED_COLUMNS = ["text", "agent", "folder", "repository", "branch", "rule", "reason", "fileNames"];
const COLUMN_CONDITIONS = SEARCHED_COLUMNS.map((column) => String.raw`${column} LIKE ? ESCAPE '\'`);
/** A row without a repository, as from release 0.1.0, has the one that other rows record for its directory. */
const REPOSITORY_CONDITION = `coalesce(repository, (
  SELECT max(repository) FROM history AS other WHERE other.folder = history.folder AND other.repository IS NOT NULL)) = ?`;

type LabelCondition = [label: string, condition: string];

/** The labels that a row shows for its enumerated columns. */
const LABEL_CONDITIONS: LabelCondition[] = [
  ...Object.entries(ENDING_LABELS).map(([ending, label]): LabelCondition => [label, `ending = '${ending}'`]),
  ...Object.entries(ALLOWED_LABELS).map(([kind, label]): LabelCondition => [
    label,
    `ending = 'allowed' AND kind = '${kind}'`,
  ]),
  ...CHAT_PLATFORM_IDS.map((id): LabelCondition => [`in ${CHAT_PLATFORMS[id].name}`, `frontEnd = '${id}'`]),
  ["by you", `"by" = 'user'`],
  ["by rule", `"by" = 'rule'`],
  ["left to the agent", "ending = 'unasked' AND NOT hasStandIn"],
  ["failed", "result = 'failed'"],
  ["Remote", "remote = 1"],
];

/** Returns the SQL condition for `filter`. Every search term must match. A hidden character is matched by its escape. */
export function buildConditions(filter: HistoryFilter): { conditions: string; values: (string | number)[] } {
  const { search = "", repository, isAsked, risk, since } = filter;
  const conditions: string[] = [];
  const values: (string | number)[] = [];
  const addCondition = (condition: string, ...parameters: (string | number)[]): void => {
    conditions.push(condition);
    values.push(...parameters);
  };
  for (const column of ["agent", "folder", "ending", "session"] as const)
    if (filter[column] !== undefined) addCondition(`${column} = ?`, filter[column]);
  if (repository !== undefined) addCondition(REPOSITORY_CONDITION, repository);
  // A pending request has no ending.
  addCondition(isAsked === undefined ? "ending IS NOT NULL" : `ending ${isAsked ? "<>" : "="} 'unasked'`);
  if (risk) addCondition("risk IN (?, 'danger')", risk);
  if (since !== undefined) addCondition("arrivedAt >= ?", since);
  const words = sanitizeText(search).split(/\s+/).filter(Boolean);
  const terms = [...words.slice(0, MAX_TERMS - 1), words.slice(MAX_TERMS - 1).join(" ")].filter(Boolean);
  for (const term of terms)
    addCondition(
      `(${[...COLUMN_CONDITIONS, ...listLabelConditions(term)].join(" OR ")})`,
      ...SEARCHED_COLUMNS.map(() => `%${term.replace(/[%_\\]/g, "\\$&")}%`),
    );
  return { conditions: conditions.join(" AND "), values };
}

/** A label is matched by whole words, so that `rm` does not find "Answered in terminal". */
function listLabelConditions(term: string): string[] {
  const paddedTerm = ` ${term.toLowerCase()} `;
  return LABEL_CONDITIONS.filter(([label]) => ` ${label.toLowerCase()} `.includes(paddedTerm)).map(
    ([, condition]) => condition,
  );
}
