import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { restoreNewestEntry } from "../e2e/restore.ts";
import { expect, listSelfApprovingAgents, test, waitForReply } from "./session.ts";

/** An untracked file and an ignored one. */
const FILES = {
  "notes.txt": Buffer.from("first line\r\nsecond line\n"),
  "results.dat": Buffer.from([0, 255, 13, 10, 128]),
};

for (const { id, createShellCall, ...options } of listSelfApprovingAgents()) {
  test(`${id}, self-approving: History restores the files that it deleted`, async ({ app, agent }) => {
    const getPath = (name: string): string => join(app.projectDirectory, name);
    execFileSync("git", ["init", "--quiet"], { cwd: app.projectDirectory, env: app.env });
    writeFileSync(getPath(".gitignore"), "*.dat\n");
    for (const [name, bytes] of Object.entries(FILES)) writeFileSync(getPath(name), bytes);
    const command = `rm ${Object.keys(FILES).join(" ")}`;

    const session = await agent(id, [createShellCall(command)], options);
    await expect(app.requestText).toContainText(command);
    await app.allow();
    await waitForReply(session);
    expect(Object.keys(FILES).map(getPath).filter(existsSync)).toEqual([]);

    await restoreNewestEntry(app, command);
    for (const [name, bytes] of Object.entries(FILES)) expect(readFileSync(getPath(name))).toEqual(bytes);
  });
}
