import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, ROOT, test } from "./harness.ts";

const SOCKET_API_DOC = readFileSync(join(ROOT, "docs/socket-api.md"), "utf8");
const COMMAND = "git push origin main";

/** The first code block under a heading. */
function getCodeBlock(heading: string): string {
  const block = new RegExp(`^#+ ${heading}\n[^]*?^\`\`\`\\w+\n([^]*?)^\`\`\``, "m").exec(SOCKET_API_DOC)?.[1];
  if (!block) throw new Error(`docs/socket-api.md has no code under "${heading}".`);
  return block;
}

const EXAMPLES = [
  { name: "curl", interpreter: ["sh"], deniedStatus: 0 },
  { name: "Node", interpreter: [process.execPath, "--input-type=module"], deniedStatus: 1 },
  { name: "Python", interpreter: ["python3"], deniedStatus: 1 },
];

for (const { name, interpreter, deniedStatus } of EXAMPLES) {
  test(`the documented ${name} example gets an allow and a denial`, async ({ app }) => {
    const runExample = () =>
      app.exec(
        ["sh", "-c", `${getCodeBlock("Examples")}exec "$@"`, "sh", ...interpreter],
        getCodeBlock(name),
      );

    const allowed = runExample();
    await expect(app.requestText).toContainText(COMMAND);
    await app.allow();
    expect(await allowed).toMatchObject({ status: 0, stderr: "" });
    const documented = JSON.parse(getCodeBlock("Answer"));
    expect(JSON.parse((await allowed).stdout)).toEqual({ ...documented, id: expect.any(String) });

    const denied = runExample();
    await app.deny("not today");
    expect(await denied).toMatchObject({ status: deniedStatus, stderr: "" });
    expect(JSON.parse((await denied).stdout)).toEqual({
      id: expect.any(String),
      decision: "deny",
      by: "user",
      reason: "not today",
    });
  });
}

test("a bad request gets the documented status and code", async ({ app }) => {
  const ask = (body: string | Buffer) => app.sendHttpRequest("POST", "/v1/approvals", body);
  const nested = `${'{"a":'.repeat(70)}1${"}".repeat(70)}`;
  const deep = `{"hook_event_name":"PermissionRequest","tool_name":"x","tool_input":${nested}}`;
  const calls = {
    "invalid-json": ask("{"),
    "invalid-utf8": ask(Buffer.from([0xff])),
    "invalid-request": ask('{"command":"ls","shell":"zsh"}'),
    "empty-command": ask('{"command":" "}'),
    "not-found": app.sendHttpRequest("POST", "/v1/hooks/nobody", "{}"),
    "wrong-method": app.sendHttpRequest("GET", "/v1/approvals"),
    "too-large": ask(JSON.stringify({ command: "a".repeat(2 * 1024 * 1024 + 1) })),
    "too-deep": app.sendHttpRequest("POST", "/v1/hooks/qwen", deep),
  };
  for (const [code, { reply }] of Object.entries(calls)) {
    const { status, text } = await reply;
    expect(JSON.parse(text)).toEqual({ error: { code, message: expect.any(String) } });
    expect(SOCKET_API_DOC).toMatch(new RegExp(`^\\| ${status} +\\|[^|]*\`${code}\``, "m"));
  }
  await app.expectWaiting(0);
});
