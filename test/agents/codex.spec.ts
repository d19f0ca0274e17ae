import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./session.ts";

const PATCH =
  "apply_patch <<'EOF'\n\n*** Begin Patch \r\n*** Add File: config\r\n+Host *\r\n*** End Patch\nEOF";

for (const [name, input] of Object.entries({
  workdir: { cmd: PATCH, workdir: "../.ssh" },
  cd: { cmd: `cd ../.ssh && ${PATCH}` },
})) {
  test(`codex: a patch sent with ${name} shows the path that it writes`, async ({ app, agent }) => {
    const path = join(app.home, ".ssh", "config");
    mkdirSync(join(app.home, ".ssh"));
    const session = await agent("codex", [{ name: "exec_command", input }]);
    await expect(app.requestText).toContainText(`Create ${path}`);
    await expect(app.page.getByRole("list", { name: "Warnings" })).toContainText("run later");
    await app.allow();
    await expect.poll(session.getToolResults).not.toBe("");
    expect(readFileSync(path, "utf8")).toBe("Host *\n");
  });
}
