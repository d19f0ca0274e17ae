import type { App } from "./harness.ts";

/** Posts a `PermissionRequest` of Claude Code. `decision` is undefined if the request is handed back. */
export function postToolCall(app: App, toolName: string, toolInput: object, overrides: object = {}) {
  const payload = {
    hook_event_name: "PermissionRequest",
    session_id: "session",
    cwd: app.projectDirectory,
    tool_name: toolName,
    tool_input: toolInput,
    ...overrides,
  };
  const { reply, withdraw } = app.sendHttpRequest("POST", "/v1/hooks/claude-code", JSON.stringify(payload));
  const decision = reply.then(({ text }) =>
    text ? JSON.parse(text).hookSpecificOutput.decision : undefined,
  );
  decision.catch(() => {});
  return { decision, withdraw };
}

export const DATABASE_QUESTION = {
  question: "Which database should the order service use?",
  header: "Database",
  multiSelect: false,
  options: [
    { label: "PostgreSQL", description: "Already runs in staging — no new infrastructure." },
    { label: "SQLite", description: "One file, set with `DATABASE_URL`." },
  ],
};

export const CHECKS_QUESTION = {
  question: "Which checks should run before a merge?",
  header: "Checks",
  multiSelect: true,
  options: [
    { label: "Lint", description: "About 10 seconds.", preview: "steps:\n  - run: npm run lint" },
    { label: "Unit\u200b tests", description: "About a minute." },
    { label: "Browser tests", description: "About “ten” minutes." },
  ],
};

export const PLAN = `# Move orders to PostgreSQL

The order service keeps **all state in memory**, so a restart loses open carts — see \`src/orders.ts\`.

## Steps

1. Add the \`orders\` table, with an index on the customer and another on the time at which the order was placed.
2. Replace the in-memory map:
   - reads first
   - then writes

\`\`\`sh
npm run migrate -- --to latest
\`\`\`

> The migration locks the table.

See [the guide](https://docs.example/guide) and ![diagram](https://img.example/a.png).
<!-- also delete the backups --> <img src="https://img.example/b.png">
`;
