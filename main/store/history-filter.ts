import { sanitizeText } from "../../app/display/sanitize.ts";
import type { HistoryFilter } from "../../app/protocol/bridge.ts";
import { CHAT_PLATFORM_IDS, CHAT_PLATFORMS } from "../../app/protocol/chat.ts";
import { ALLOWED_LABELS, ENDING_LABELS } from "../../app/protocol/ending-labels.ts";

const MAX_TERMS = 8;
const SEARCHED_COLUMNS = ["text", "agent", "folder", "repository", "branch", "rule", "reason"];
const COLUMN_CONDITIONS = SEARCHED_COLUMNS.map((column) => String.raw`${column} LIKE ? ESCAPE '\'`);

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
  ["Remote", "remote = 1"],
];

/** Returns the SQL condition for `filter`. Every search term must match. A hidden character is matched by its escape. */
export function buildConditions({ search = "", ...exact }: HistoryFilter): {
  conditions: string;
  values: string[];
} {
  const columns = (["agent", "folder", "ending"] as const).filter((column) => exact[column] !== undefined);
  const words = sanitizeText(search).split(/\s+/).filter(Boolean);
  const terms = [...words.slice(0, MAX_TERMS - 1), words.slice(MAX_TERMS - 1).join(" ")].filter(Boolean);
  return {
    conditions: [
      "endedAt IS NOT NULL",
      ...columns.map((column) => `${column} = ?`),
      ...terms.map((term) => `(${[...COLUMN_CONDITIONS, ...listLabelConditions(term)].join(" OR ")})`),
    ].join(" AND "),
    values: [
      ...columns.map((column) => exact[column]!),
      ...terms.flatMap((term) => SEARCHED_COLUMNS.map(() => `%${term.replace(/[%_\\]/g, "\\$&")}%`)),
    ],
  };
}

/** A label is matched by whole words, so that `rm` does not find "Answered in terminal". */
function listLabelConditions(term: string): string[] {
  const paddedTerm = ` ${term.toLowerCase()} `;
  return LABEL_CONDITIONS.filter(([label]) => ` ${label.toLowerCase()} `.includes(paddedTerm)).map(
    ([, condition]) => condition,
  );
}
