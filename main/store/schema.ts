/** Step N takes a store from version N to N + 1. A step that has been released is never edited. */
export const MIGRATIONS = [
  `
  CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    arrivedAt INTEGER NOT NULL,
    endedAt INTEGER,
    kind TEXT NOT NULL,
    agent TEXT NOT NULL,
    folder TEXT NOT NULL,
    remote INTEGER NOT NULL,
    risk TEXT NOT NULL,
    ending TEXT,
    "by" TEXT,
    rule TEXT,
    reason TEXT,
    -- Set when a person allowed it and an exact rule could be suggested.
    ruleKey TEXT,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX history_open ON history (id) WHERE endedAt IS NULL;
  CREATE INDEX history_age ON history (arrivedAt);
  CREATE INDEX history_place ON history (folder, agent);
  CREATE INDEX history_allowed ON history (ruleKey) WHERE ruleKey IS NOT NULL;

  CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- A keyed hash of all that the rule is bound to.
    key TEXT NOT NULL,
    -- JSON for a similar rule, empty for an exact one.
    pattern TEXT NOT NULL,
    text TEXT NOT NULL,
    scope TEXT NOT NULL,
    sessionOnly INTEGER NOT NULL,
    createdAt INTEGER NOT NULL,
    uses INTEGER NOT NULL DEFAULT 0,
    lastUsedAt INTEGER,
    UNIQUE (key, pattern)
  ) STRICT;

  CREATE TABLE declined (key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  `,
  `
  -- One row. "value" identifies the key of the rules' hashes, and is null until that key is verified.
  -- Rules up to lastLegacyRuleId were saved without a check value.
  CREATE TABLE keyCheck (value TEXT, lastLegacyRuleId INTEGER NOT NULL) STRICT;
  INSERT INTO keyCheck SELECT NULL, coalesce(max(id), 0) FROM rules;
  `,
  `
  -- The front end through which a person answered. Null for other resolutions and for older rows.
  ALTER TABLE history ADD COLUMN frontEnd TEXT;
  `,
  `
  ALTER TABLE rules ADD COLUMN effect TEXT NOT NULL DEFAULT 'allow';
  -- What a deny rule tells the caller.
  ALTER TABLE rules ADD COLUMN reason TEXT;
  -- Display text, for grouping. Empty for a rule that applies everywhere, and null if only "scope" names it.
  ALTER TABLE rules ADD COLUMN project TEXT;
  -- JSON: the key and display text that the rule would have in each scope, since its hash input is not kept.
  ALTER TABLE rules ADD COLUMN scopeOptions TEXT;

  -- The approved states of the tasks, scripts and links of a project. Both columns are keyed hashes.
  CREATE TABLE pins (key TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (key, digest)) STRICT, WITHOUT ROWID;
  `,
  `
  -- Null outside a repository, for a remote request and for older rows.
  ALTER TABLE history ADD COLUMN repository TEXT;
  ALTER TABLE history ADD COLUMN branch TEXT;
  `,
  `
  -- No table changes. See MASKED_ROWS_VERSION.
  `,
  `
  -- No table changes. See CONVERTED_RULES_VERSION.
  `,
  `
  -- A keyed hash of the agent's session, or of its parent for a subagent. Null without one, and for older rows.
  ALTER TABLE history ADD COLUMN session TEXT;
  ALTER TABLE history ADD COLUMN turnId TEXT;
  -- 'ran' or 'failed'. Null unless the agent reported it.
  ALTER TABLE history ADD COLUMN result TEXT;
  -- 1 if a complete copy replaced the card.
  ALTER TABLE history ADD COLUMN hasStandIn INTEGER NOT NULL DEFAULT 0;
  -- The fields of RestoreSource.
  ALTER TABLE history ADD COLUMN snapshotId TEXT;
  ALTER TABLE history ADD COLUMN beforeId TEXT;
  ALTER TABLE history ADD COLUMN afterId TEXT;
  ALTER TABLE history ADD COLUMN finishedAt INTEGER;
  -- 1 if the call provably writes to no file.
  ALTER TABLE history ADD COLUMN isReadOnly INTEGER NOT NULL DEFAULT 0;
  -- The paths in "details", one on each line, for search.
  ALTER TABLE history ADD COLUMN fileNames TEXT;
  -- JSON: EntryDetails. Null if its lists are empty, and for older rows.
  ALTER TABLE history ADD COLUMN details TEXT;
  -- Covers every filter but the search, so that filtering reads the text of no row that it rejects.
  CREATE INDEX history_filters ON history (id, arrivedAt, ending, risk, session, agent, repository, folder);
  -- With history_place, these list the filters' options.
  CREATE INDEX history_session ON history (session) WHERE session IS NOT NULL;
  CREATE INDEX history_agent ON history (agent);
  CREATE INDEX history_repository ON history (folder, repository) WHERE repository IS NOT NULL;
  CREATE INDEX history_turn ON history (turnId) WHERE turnId IS NOT NULL;
  CREATE INDEX history_unasked ON history (arrivedAt) WHERE ending = 'unasked';
  CREATE INDEX history_saved ON history (endedAt) WHERE snapshotId IS NOT NULL OR beforeId IS NOT NULL;

  -- "endedAt" is null while the turn lasts, and if the app stopped during it. "gaps" is JSON: CheckpointGap[].
  CREATE TABLE turns (
    id TEXT PRIMARY KEY, session TEXT, startedAt INTEGER NOT NULL, endedAt INTEGER, gaps TEXT, callCount INTEGER
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX turns_session ON turns (session, startedAt);
  -- One row for each working tree of a turn. "project" is a keyed hash of its root, which the manifests name.
  CREATE TABLE turnCheckpoints (
    turnId TEXT NOT NULL,
    project TEXT NOT NULL,
    firstId TEXT NOT NULL,
    lastId TEXT NOT NULL,
    PRIMARY KEY (turnId, project)
  ) STRICT, WITHOUT ROWID;

  -- The files that agents' calls created, and the status in which the last such call left each. Both are keyed hashes.
  CREATE TABLE agentFiles (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, status TEXT NOT NULL) STRICT;
  `,
];

/** The migration to this version runs `maskLegacyRows` in its transaction. */
export const MASKED_ROWS_VERSION = 6;
/** The migration to this version runs `convertVersion1Rules`, after which every rule has a typed `pattern` and a `project`. */
export const CONVERTED_RULES_VERSION = 7;
/** No release before this version of the store saved copies of files. */
export const SNAPSHOTS_VERSION = 8;
/** Exists from the commit of that migration until `eraseLegacyText` has finished, so that a crash cannot skip it. */
export const ERASURE_MARKER_TABLE = "pendingErasure";
