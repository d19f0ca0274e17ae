// Adds rules and history to a store until it has 1,000 and 100,000. It needs Electron's Node, for node:sqlite.
import { randomUUID } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { generateCommandText } from "./texts.mjs";

const database = new DatabaseSync(process.argv[2]);
const insertRule = database.prepare(
  "INSERT INTO rules (key, pattern, text, project, scope, sessionOnly, createdAt) VALUES (?, json_object('type', 'exact'), ?, '/srv/shop', 'Codex in /srv/shop', 0, ?)",
);
const insertHistory = database.prepare(
  `INSERT INTO history (arrivedAt, endedAt, kind, agent, folder, remote, risk, ending, "by", ruleKey, text, session, repository, fileNames, details)
   VALUES (?1, ?1, 'shell', ?2, ?3, 0, ?6, 'allowed', 'user', ?4, ?5, ?7, ?8, ?9,
     json_object('findings', json_array(), 'consequences', json_array(), 'effects', json_array(),
       'files', json_array(json_object('path', ?9, 'action', 'write'))))`,
);
database.exec("BEGIN");
for (let index = 0; index < 1000; index++)
  insertRule.run(randomUUID(), generateCommandText("ordinary", 60, index), Date.now());
for (let index = 0; index < 100_000; index++) {
  const agent = ["Codex", "Claude Code", "OpenCode"][index % 3];
  const directory = `/srv/project-${index % 20}`;
  insertHistory.run(
    Date.now() - (100_000 - index) * 60_000,
    agent,
    directory,
    `key ${index % 30_000}`,
    generateCommandText("ordinary", 100, index),
    index === 0 ? "danger" : "none",
    `session ${Math.floor(index / 50)}`,
    index === 0 ? "oldest" : `project-${index % 20}`,
    `src/file-${index}.ts`,
  );
}
database.exec("COMMIT");
database.close();
