export type Severity = "note" | "caution" | "danger";
/** The highest severity among the findings of a request. */
export type Risk = "none" | Severity;

/** The severity of each public finding code. Danger is kept rare, so that users do not learn to ignore it. */
export const SEVERITIES = {
  "too-long": "danger",
  "too-deep": "danger",
  "analysis-failed": "danger",
  "download-and-run": "danger",
  "decode-and-run": "danger",
  "remote-shell": "danger",
  "disguised-program": "danger",
  "delete-vital": "danger",
  "delete-unknown": "danger",
  "permissions-vital": "danger",
  disk: "danger",
  "fork-bomb": "danger",
  "grants-access": "danger",
  "sends-credentials": "danger",
  "destroys-data": "danger",
  "approval-data": "danger",
  "agent-settings": "danger",
  "bidi-control": "danger",
  "smuggled-text": "danger",
  "masked-value-runs": "danger",

  unparsed: "caution",
  "unknown-program": "caution",
  "unknown-code": "caution",
  "inline-code-acts": "caution",
  "delete-recursive": "caution",
  unrecoverable: "caution",
  "unknown-target": "caution",
  privileges: "caution",
  permissions: "caution",
  "git-discard": "caution",
  "git-remote": "caution",
  "git-config": "caution",
  database: "caution",
  cloud: "caution",
  container: "caution",
  "device-data": "caution",
  "destructive-verb": "caution",
  "empties-file": "caution",
  "delete-remote": "caution",
  "agent-settings-mention": "caution",
  publish: "caution",
  "stops-processes": "caution",
  shutdown: "caution",
  "system-change": "caution",
  credentials: "caution",
  "start-up": "caution",
  environment: "caution",
  network: "caution",
  "covers-tracks": "caution",
  "skips-approval": "caution",
  "not-analysed": "caution",
  "script-unread": "caution",
  unverified: "caution",
  "context-unavailable": "caution",
  "screening-incomplete": "caution",
  "unknown-directory": "caution",
  "leaves-sandbox": "caution",
  "odd-variable": "caution",
  "terminal-escape": "caution",
  "control-character": "caution",
  "invisible-character": "caution",
  "invalid-utf8": "caution",
  "stacked-marks": "caution",
  padding: "caution",
  "split-padding": "caution",
  "mixed-script": "caution",
  "lookalike-name": "caution",
  "lookalike-syntax": "caution",
  "typed-marker": "caution",

  delete: "note",
  "inline-code": "note",
  "variable-program": "note",
  "variable-code": "note",
  "agent-settings-read": "note",
  "uses-credentials": "note",
  "script-not-followed": "note",
  "may-leave-sandbox": "note",
  installs: "note",
  uploads: "note",
  joiner: "note",
  crlf: "note",
  "byte-order-mark": "note",
  folded: "note",
  "lookalike-punctuation": "note",
} as const satisfies Record<string, Severity>;

export type FindingCode = keyof typeof SEVERITIES;

const RANKS: Record<Risk, number> = { none: 0, note: 1, caution: 2, danger: 3 };

/** Sorts `findings` in place, most severe first. The sort is stable. */
export function sortBySeverity<Item extends { severity: Severity }>(findings: Item[]): Item[] {
  return findings.sort((a, b) => RANKS[b.severity] - RANKS[a.severity]);
}

export function getRisk(findings: readonly { severity: Severity }[]): Risk {
  return findings.reduce<Risk>(
    (risk, { severity }) => (RANKS[severity] > RANKS[risk] ? severity : risk),
    "none",
  );
}

/** Whether `risk` is a caution or a danger. */
export function isFlagged(risk: Risk): boolean {
  return RANKS[risk] >= RANKS.caution;
}
