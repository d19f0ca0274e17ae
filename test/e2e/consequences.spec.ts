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

for (const { name, setUp, command, expected } of [
  {
    name: "a stash that takes the ignore rules away",
    setUp: "echo .env > .gitignore; echo A=1 > .env",
    command: "git stash -u && git clean -fd",
    expected: "Git cannot restore .env.",
  },
  {
    name: "changes that are unstaged first",
    setUp: "git add -A",
    command: "git reset && git checkout .",
    expected: "Git cannot restore the changes to src/page1.js",
  },
  {
    name: "a file that an earlier script moves into build output",
    setUp: `echo dist > .gitignore; mkdir dist; echo draft > notes.md
      echo '{"scripts": {"stage": "mv notes.md dist/", "clean": "rm -rf dist"}}' > package.json`,
    command: "npm run stage && npm run clean",
    expected: "Git cannot restore notes.md. The rest is ignored build output.",
  },
  {
    name: "an earlier program that is not understood",
    setUp: "",
    command: "cargo fmt && rm src/page9.js",
    expected: "Deletes src/page9.js. Not checked: what cargo changes first.",
  },
])
  test(`a card accounts for ${name}`, async ({ app }, testInfo) => {
    execFileSync("sh", ["-ec", `${SETUP}\n${setUp}`], {
      cwd: app.projectDirectory,
      env: { HOME: app.home, PATH: process.env.PATH },
    });
    app.ask(command);
    await expect(app.page.getByRole("list", { name: "Consequences" })).toContainText(expected);
    await app.page.screenshot({ path: testInfo.outputPath("card.png") });
  });
