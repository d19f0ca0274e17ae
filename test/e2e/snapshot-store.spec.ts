// Unit tests run the store on their own thread, so only this test has its worker, its bundle and Electron's vault.
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness.ts";

test("the app saves a target encrypted, also after its data directory is deleted", async ({ app }) => {
  const store = join(app.dataDirectory, "snapshots");
  const secret = randomBytes(50_000).toString("hex");
  writeFileSync(join(app.projectDirectory, "notes.txt"), secret);
  for (let round = 0; round < 2; round++) {
    expect(existsSync(store)).toBe(false);
    const { answer } = app.ask("rm notes.txt");
    await app.waitForCard();
    await app.allow();
    expect((await answer).decision).toBe("allow");
    const packs = readdirSync(store).filter((name) => name.endsWith(".pack"));
    expect(packs.some((name) => statSync(join(store, name)).size > secret.length)).toBe(true);
    const files = readdirSync(app.dataDirectory, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    for (const { parentPath, name } of files)
      expect(readFileSync(join(parentPath, name)).includes(secret.slice(0, 32)), name).toBe(false);

    rmSync(app.dataDirectory, { recursive: true });
    await expect.poll(() => existsSync(app.socket)).toBe(true);
  }
});
