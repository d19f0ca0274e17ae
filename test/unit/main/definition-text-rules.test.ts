import { expect, test } from "vitest";
import { openRepositoryCore } from "./repository-fixture.ts";

const HOOK_SETUP = "chmod +x hooks/* && git config core.hooksPath hooks";
const MANIFEST = JSON.stringify({ scripts: { ship: "git push -f" } });

test.each([
  ["rake ship", { Rakefile: "task(:ship) { sh 'git push --force' }\n" }, "ask"],
  ["bundle exec rake ship", { Rakefile: 'task(:ship) { sh "git", "push", "-f" }\n' }, "ask"],
  ["tox", { "tox.ini": "[testenv]\ncommands = git push \\\n  --force\n" }, "ask"],
  ["git commit -m x", { "hooks/post-commit": "#!/bin/sh\ngit push origin +main\n" }, "ask"],
  ["git pull", { "hooks/post-merge": "#!/bin/sh\nnpm run ship\n", "package.json": MANIFEST }, "ask"],
  ["rake ship", { Rakefile: "# Never git push --force\ntask(:ship) { sh 'git push' }\n" }, "pass"],
  ["git commit -m x", { "hooks/pre-commit": "#!/bin/sh\ngit diff --cached; rm -f a\n" }, "pass"],
  ["git commit -m x", { "hooks/post-merge": "#!/bin/sh\ngit push --force\n" }, "pass"],
])("under a deny rule for a forced push, %s with %j is screened as %s", async (command, files, expected) => {
  const { core, restrict, runShell, buildRequest } = openRepositoryCore({ "hooks/README": "", ...files });
  runShell(HOOK_SETUP);
  await restrict("git push --force");
  const { decision } = await core.approvals.screenCall(buildRequest(command));
  expect(decision).toBe(expected);
});

test("the hint for a git setting that is not on record claims only that its file has changed", async () => {
  const { save, runShell, decide } = openRepositoryCore();
  await save("git commit -m x");
  runShell("git config core.editor vi");
  expect((await decide("git commit -m y")).hint).toContain(
    "core.editor is not on record, and its file has changed",
  );
});
