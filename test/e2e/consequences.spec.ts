import { execFileSync } from "node:child_process";
import { expect, test } from "./harness.ts";

const SETUP = `git init -qb main; mkdir src; for i in $(seq 14); do echo $i > src/page$i.js; done; git add -A
  git -c user.name=Test -c user.email=test@example.com commit -qm First
  git remote add origin https://example.com/shop.git; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
  for i in 1 2 3; do echo changed > src/page$i.js; done`;

test("a card says what a command loses and what it pushes", async ({ app }, testInfo) => {
  execFileSync("sh", ["-ec", SETUP], {
    cwd: app.projectDirectory,
    env: { HOME: app.home, PATH: process.env.PATH },
  });
  for (const [name, command, expected] of [
    ["reset", "git reset --hard", "14 files, 3 with uncommitted changes"],
    ["delete", "rm -rf src", "Git cannot restore src/page1.js, src/page2.js, src/page3.js."],
    [
      "push",
      "git push origin HEAD",
      "main to origin (https://example.com/shop.git). That is the default branch.",
    ],
  ]) {
    const { withdraw } = app.ask(command);
    await expect(app.page.getByRole("list", { name: "Consequences" })).toContainText(expected);
    await app.page.screenshot({ path: testInfo.outputPath(`${name}.png`) });
    withdraw();
    await app.expectWaiting(0);
  }
});
