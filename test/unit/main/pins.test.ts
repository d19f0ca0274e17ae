import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { computeDigest } from "../../../app/assessment/digest.ts";
import { listHookNames } from "../../../app/assessment/scripts/git-hooks.ts";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { locateProject } from "../../../app/workspace/project.ts";
import { createTestRepository } from "../test-repository.ts";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const toManifest = (scripts, rest = {}) => JSON.stringify({ ...rest, scripts });
const SCRIPTS = { test: "vitest run", lint: "sh tools/lint", check: "tsc" };
const NODE = { "package.json": toManifest(SCRIPTS), "tools/lint": "eslint .\n" };
const MAKE = { Makefile: "-include local.mk\ntest:\n\tpytest\nlint:\n\truff check\n" };
const WORKSPACES = {
  "package.json": toManifest({ test: "npm test --workspaces" }, { workspaces: ["packages/*"] }),
  "packages/a/package.json": toManifest({ test: "vitest run", lint: "eslint ." }, { name: "a" }),
  "vendor/b/package.json": toManifest({ test: "id" }, { name: "b" }),
};
const CARGO = {
  "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n',
  "crates/a/Cargo.toml": '[package]\nname = "a"\nversion = "1.0.0"\n',
};
const HUSKY = { ...NODE, ".husky/pre-commit": "npm run check\n" };
const writeHook = (path, text = "id") => `printf '#!/bin/sh\\n${text}\\n' > ${path}; chmod +x ${path}`;
const INSTALL_HUSKY = `mkdir .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
  ${writeHook(".husky/_/pre-commit", 'sh -e "$(dirname "$(dirname "$0")")/$(basename "$0")"')}`;
const BUMP = `sed -i 's/^{/{"version":"2.0.0","dependencies":{"a":"1"},/'`;
const COMMIT = "git commit -m one";
const onBranch = (script) => `git switch -qc pr; ${script}; git add -A; git commit -qm x; git switch -q main`;

/** Saves the widest rule for each of `saved`, after the files and what `setup` writes are older than a timer tick. */
async function openWithRules(files, saved: string[], setup = ":") {
  const fixture = openRepositoryCore(files);
  fixture.runShell(setup);
  await setTimeout(20);
  for (const command of saved) expect(await fixture.save(command), command).toBe(true);
  return fixture;
}

// prettier-ignore
test.each([
  ["a GNUmakefile", MAKE, "make test", "printf 'test:\\n\\tid\\n' > GNUmakefile", "make test", "test in GNUmakefile is new"],
  ["a new included file", MAKE, "make test", "printf 'test: x\\nx:\\n\\tid\\n' > local.mk", "make test", "x in local.mk"],
  ["an altered target that never ran", MAKE, "make test", "sed -i 's/ruff check/id/' Makefile", "make lint", "lint in Makefile"],
  ["make's shell", MAKE, "make test", "echo 'SHELL := /bin/bash' > local.mk", "make test", "shell or environment of test"],
  ["make's shell flags", MAKE, "make test", "echo '.SHELLFLAGS := -xc' >> Makefile", "make test", "shell or environment"],
  ["an export", MAKE, "make test", "echo 'export PYTEST_ADDOPTS = -p x' >> Makefile", "make test", "shell or environment"],
  ["an export before a first use", MAKE, "make test", "echo 'export A = 1' > local.mk", "make lint", "lint in Makefile"],
  ["just's shell", { justfile: "test:\n  pytest\n" }, "just test", `echo 'set shell := ["bash", "-c"]' >> justfile`, "just test", "shell or environment"],
  ["script-shell", NODE, "npm test", "echo script-shell=/bin/bash > .npmrc", "npm test", "shell or environment"],
  ["node-options", NODE, "npm test", "echo 'node-options=--require ./x.js' > .npmrc", "npm run check", "shell or environment"],
  ["pnpm's nodeOptions", NODE, "pnpm test", "echo 'nodeOptions: --import ./x.js' > pnpm-workspace.yaml", "pnpm test", "shell or environment"],
  ["a pnpmfile", NODE, "pnpm test", "echo 1 > .pnpmfile.cjs", "pnpm test", ".pnpmfile.cjs"],
  ["yarnPath", NODE, "yarn test", "echo 'yarnPath: x.js' > .yarnrc.yml", "yarn test", ".yarnrc.yml"],
  ["a new script", NODE, "npm test", `sed -i 's/"check"/"build":"id","check"/' package.json`, "npm run build", "build in package.json"],
  ["an altered script that never ran", NODE, "npm test", "sed -i s/tsc/id/ package.json", "npm run check", "check in package.json"],
  ["an altered file that never ran", NODE, "npm test", "echo id > tools/lint", "npm run lint", "tools/lint"],
  ["a link to an old file", { ...NODE, old: "id\n" }, "npm test", "ln -sf ../old tools/lint", "npm run lint", "old is new"],
  ["a nearer manifest", NODE, "npm test", `echo '{"scripts":{"test":"id"}}' > src/package.json`, "cd src && npm test", "test in src/package.json"],
  ["an old package that is moved into a workspace", WORKSPACES, "npm test", "mv vendor/b packages/", "npm test", "what test runs has changed"],
  ["a Rakefile", { Rakefile: "task :test\n" }, "rake test", "echo 1 >> Rakefile", "rake test", "Rakefile has changed"],
  ["a new rake file", { Rakefile: "task :test\n" }, "rake test", "mkdir rakelib; echo 1 > rakelib/a.rake", "rake test", "rakelib/a.rake"],
  ["a Gradle subproject", { "app/build.gradle": "\n" }, "gradle test", "echo 1 > app/build.gradle", "gradle build", "app/build.gradle"],
  ["a POM", { "pom.xml": "<a/>" }, "mvn test", "echo '<b/>' > pom.xml", "mvn verify", "pom.xml"],
  ["tox's table", { "pyproject.toml": "[tool.tox]\na = 1\n" }, "tox", "echo 'b = 2' >> pyproject.toml", "tox", "tool.tox in pyproject.toml"],
  ["a runner behind a script", { "package.json": toManifest({ test: "nox" }), "noxfile.py": "1\n" }, "npm test", "echo 2 > noxfile.py", "npm test", "noxfile.py"],
  ["a runner behind a wrapper", { Rakefile: "1\n" }, "bundle exec rake test", "echo 2 > Rakefile", "bundle exec rake test", "Rakefile"],
  ["a runner that is a Python module", { "tox.ini": "1\n" }, "python -m tox", "echo 2 > tox.ini", "python -m tox", "tox.ini"],
  ["a runner behind its wrapper script", { gradlew: "#!/bin/sh\ndate\n", "build.gradle": "1\n" }, "./gradlew test", "echo 2 > build.gradle", "./gradlew test", "build.gradle"],
  ["a hook behind a script", { "run.sh": "git commit -m one\n" }, "sh run.sh", writeHook(".git/hooks/pre-commit"), "sh run.sh", "pre-commit"],
  ["a hook of a push", {}, "git push origin main:demo", writeHook(".git/hooks/pre-push"), "git push origin main:demo", "pre-push"],
  ["a build script", CARGO, "cargo test", "echo 1 > crates/a/build.rs", "cargo test", "crates/a/build.rs"],
  ["the build script of a new crate", CARGO, "cargo test", "cp -r crates/a crates/b; echo 1 > crates/b/build.rs", "cargo check", "crates/b/build.rs"],
  ["a cargo alias", CARGO, "cargo test", "mkdir .cargo; echo '[alias]' > .cargo/config.toml", "cargo clippy", ".cargo/config.toml"],
  ["a new hook", {}, COMMIT, writeHook(".git/hooks/commit-msg"), COMMIT, ".git/hooks/commit-msg"],
  ["a hook of a switch", {}, "git switch -c a", writeHook(".git/hooks/post-checkout"), "git switch -c b", "post-checkout"],
  ["a hook of a fetch", {}, "git fetch", writeHook(".git/hooks/reference-transaction"), "git fetch", "reference-transaction"],
  ["a hook of an add", {}, COMMIT, writeHook(".git/hooks/post-index-change"), "git add src", "post-index-change"],
  ["core.hooksPath", {}, COMMIT, "git config core.hooksPath src", COMMIT, "core.hookspath"],
  ["a filter", {}, COMMIT, "git config filter.x.clean cat", "git add src", "filter.x.clean"],
  ["a credential helper", {}, "git fetch", "git config credential.helper id", "git fetch", "credential.helper"],
  ["a Dockerfile", { Dockerfile: "FROM a\n" }, "docker build .", "echo 'RUN id' >> Dockerfile", "docker build .", "Dockerfile"],
  ["a signing program", {}, COMMIT, "git config gpg.program id", COMMIT, "gpg.program"],
])("a rule asks once about %s", async (_name, files, saved, change, command, hint) => {
  const { runShell, decide, getDecision } = await openWithRules(files, [saved]);
  runShell(change);
  expect(await getDecision(command)).toBe("ask");
  expect((await decide(command, {}, true)).hint).toContain(hint);
  expect(await getDecision(command)).toBe("allow");
});

// prettier-ignore
test.each([
  ["a script that never ran, after a version bump", NODE, "npm test", `${BUMP} package.json`, "npm run check"],
  ["a script, with a rule that another runner saved", NODE, "pytest", `${BUMP} package.json`, "npm test"],
  ["a workspace's script, after a new dependency", WORKSPACES, "pytest", `${BUMP} packages/a/package.json`, "npm run lint -w a"],
  ["an old file that never ran", NODE, "npm test", ":", "npm run lint"],
  ["a target that never ran, after its file was written again", MAKE, "make test", "touch Makefile", "make lint"],
  ["a target beside a changed one", MAKE, "make test", "sed -i 's/ruff check/id/' Makefile; echo 'A = 1' >> Makefile", "make test"],
  ["a setting that starts nothing", NODE, "npm test", "echo save-exact=true > .npmrc", "npm test"],
  ["a new test file", NODE, "npm test", "echo 1 > src/a.test.js", "node --test src/a.test.js"],
  ["a crate's version", CARGO, "cargo test", "sed -i s/1.0.0/2.0.0/ crates/a/Cargo.toml", "cargo build"],
  ["another table", { "pyproject.toml": "[tool.tox]\na = 1\n" }, "tox", "echo '[project]' >> pyproject.toml", "tox"],
  ["a credential helper, for a local subcommand", {}, COMMIT, "git config credential.helper id", "git add src"],
  ["a hook of another subcommand", {}, COMMIT, writeHook(".git/hooks/pre-push"), COMMIT],
  ["a hook that is not executable", {}, COMMIT, "echo id > .git/hooks/pre-commit", COMMIT],
  ["a git setting that starts nothing", {}, COMMIT, "git config pull.rebase true", COMMIT],
])("a rule allows %s", async (_name, files, saved, change, command) => {
  const { runShell, getDecision } = await openWithRules(files, [saved]);
  runShell(change);
  expect(await getDecision(command)).toBe("allow");
});

test.each([
  ["echo id >> .husky/pre-commit", "ask"],
  ["sed -i s/tsc/id/ package.json", "ask"],
  ["echo '{}' > .lintstagedrc.json", "ask"],
  ["echo 'repos: []' > .pre-commit-config.yaml", "ask"],
  ["echo 'a: 1' > lefthook-local.yml", "ask"],
  [`sed -i 's/^{/{"lint-staged":{"*":"id"},/' package.json`, "ask"],
  [`${BUMP} package.json`, "allow"],
  ["sed -i s/vitest/jest/ package.json", "allow"],
])("with husky, a commit after `%s` gets %s", async (change, expected) => {
  const { runShell, getDecision } = await openWithRules(HUSKY, [COMMIT], INSTALL_HUSKY);
  expect(await getDecision(COMMIT)).toBe("allow");
  runShell(change);
  expect(await getDecision(COMMIT)).toBe(expected);
});

test("accepting one script accepts no other that was altered with it", async () => {
  const { runShell, decide, getDecision } = await openWithRules(NODE, ["npm test"]);
  runShell("sed -i 's/vitest run/jest/; s/tsc/id/' package.json");
  await decide("npm test", {}, true);
  expect(await getDecision("npm test")).toBe("allow");
  expect(await getDecision("npm run check")).toBe("ask");
});

test("a target that the request itself adds is not taken for an old one", async () => {
  const command = "printf 'lint: x\\nx:\\n\\tid\\n' > local.mk && make lint";
  const { core, buildRequest } = await openWithRules(MAKE, ["make test"]);
  const { entry, withdraw } = await submitRequest(core, buildRequest(command));
  const pin = entry.facts.pins.find(({ identity }) => identity.join() === "definition,Makefile,lint");
  withdraw();
  expect(pin.sources.map(({ changedAt }) => changedAt)).toContain(Infinity);
});

test.each([
  [":", "allow"],
  [`${BUMP} package.json`, "allow"],
  ["sed -i 's/vitest run/id/' package.json", "ask"],
  ["echo script-shell=bash > .npmrc", "ask"],
])("with only the pins of release 0.2.0, a task after `%s` gets %s", async (change, expected) => {
  const { core, cwd, runShell, getDecision } = await openWithRules(NODE, ["npm test"]);
  const createPin = (identity, part) => ({
    identity,
    digest: computeDigest(JSON.stringify([part])),
    label: "",
  });
  const project = locateProject(openWorkspace(cwd), "/home/user");
  core.store.write((database) => {
    database.run("DELETE FROM pins");
    core.policy.acceptPins(database, project, [
      createPin(["definition", "package.json", "test"], "package.json\nvitest run"),
      createPin(["related", "package.json", "test"], ""),
    ]);
  });
  runShell(change);
  expect(await getDecision("npm test")).toBe(expected);
});

test("a hint names everything that allowing accepts", async () => {
  const { runShell, decide } = await openWithRules(NODE, [`npm test && ${COMMIT}`]);
  runShell(`sed -i 's/vitest run/jest/' package.json; ${writeHook(".git/hooks/pre-commit")}`);
  expect((await decide(`npm test && ${COMMIT}`)).hint).toContain(
    "asks once, because test in package.json has changed. Allowing also accepts .git/hooks/pre-commit.",
  );
});

test("a new worktree shares the pins of tasks and hooks", async () => {
  const setup = writeHook(".git/hooks/pre-commit");
  const { runShell, getDecision } = await openWithRules({ ...NODE, ...MAKE }, ["npm test", COMMIT], setup);
  runShell("git worktree add -q ../second");
  for (const command of ["npm test", "npm run check", "make lint", COMMIT])
    expect(await getDecision(command, { cwd: "../second" }), command).toBe("allow");
  runShell(writeHook(".git/hooks/pre-commit", "date"));
  expect(await getDecision(COMMIT, { cwd: "../second" })).toBe("ask");
});

const ALTER_TEST = "sed -i 's/vitest run/id/' package.json";
const ADD_PACKAGE = "git mv vendor/b packages/b";

// prettier-ignore
test.each([
  [NODE, onBranch(ALTER_TEST), "git switch pr && npm test", "ask"],
  [NODE, onBranch(ALTER_TEST), "git switch -c new pr && npm test", "ask"],
  [NODE, onBranch(ALTER_TEST), "git merge pr && npm test", "ask"],
  [NODE, onBranch(ALTER_TEST), "git reset --hard pr && npm test", "ask"],
  [NODE, onBranch(ALTER_TEST), "git checkout pr -- package.json && npm test", "ask"],
  [NODE, onBranch("echo id > tools/lint"), "git switch pr && npm run lint", "ask"],
  [NODE, onBranch("echo script-shell=bash > .npmrc"), "git switch pr && npm test", "ask"],
  [NODE, ":", "git pull && npm test", "ask"],
  [NODE, ":", "git fetch && git reset --hard origin/main && npm test", "ask"],
  [NODE, ":", "gh pr checkout 7 && npm test", "ask"],
  [NODE, `${ALTER_TEST}; git stash -q`, "git stash pop && npm test", "ask"],
  [NODE, ALTER_TEST, "git stash && npm test", "ask"],
  [MAKE, onBranch("printf 'test:\\n\\tid\\n' > GNUmakefile"), "git switch pr && make test", "ask"],
  [MAKE, onBranch("printf 'build:\\n\\tid\\n' >> Makefile"), "git switch pr && make build", "ask"],
  [WORKSPACES, onBranch(ADD_PACKAGE), "git switch pr && npm test", "ask"],
  [WORKSPACES, onBranch(ADD_PACKAGE), "git reset --hard pr && npm test", "ask"],
  [CARGO, onBranch("echo 1 > crates/a/build.rs"), "git switch pr && cargo test", "ask"],
  [{}, `${onBranch(`mkdir hooks; ${writeHook("hooks/post-checkout")}`)}; git config core.hooksPath hooks`, "git switch pr", "ask"],
  [CARGO, onBranch("cp -r crates/a crates/b; echo 1 > crates/b/build.rs"), "git switch pr && cargo test", "ask"],
  [{ Rakefile: "1" }, onBranch("mkdir rakelib; echo 1 > rakelib/a.rake"), "git switch pr && rake test", "ask"],
  [WORKSPACES, onBranch("echo 1 > packages/a/new.js"), "git switch pr && npm test", "allow"],
  [NODE, ":", "git switch -c new && npm test", "allow"],
  [NODE, onBranch("echo 2 > src/a.js"), "git switch pr && npm test", "allow"],
  [NODE, onBranch(ALTER_TEST), "npm test && git switch pr", "allow"],
  [NODE, "echo 2 > src/a.js", "git stash && npm test", "allow"],
  [CARGO, onBranch("echo 2 > src/a.js"), "git switch pr && cargo fmt && cargo test", "allow"],
  [{}, `${onBranch("echo 2 > src/a.js")}; ${writeHook(".git/hooks/post-checkout")}`, "git switch pr", "allow"],
])("a checkout before a task, case %#", async (files, setup, command, expected) => {
  const { core, buildRequest, getDecision } = await openWithRules(files, [command], setup);
  const { entry, withdraw } = await submitRequest(core, buildRequest(command));
  const isUnknown = entry?.facts.pins.some(({ unknownReason }) => unknownReason) ?? false;
  withdraw();
  expect([await getDecision(command), isUnknown], command).toEqual([expected, expected === "ask"]);
});

test("every hook that git runs is among those that are pinned for its subcommand", () => {
  const { runShell } = createTestRepository();
  runShell(`git init -q --bare ../origin; git remote add origin ../origin
    for name in ${listHookNames("alias").join(" ")} post-update push-to-checkout; do
      printf '#!/bin/sh\\necho %s >> "$HOME/hooks.log"\\n' $name > .git/hooks/$name; chmod +x .git/hooks/$name
    done`);
  const commands = `switch -c a; add -A; commit -m a; commit --amend -m b; checkout main; add -A; commit -m c
    merge --no-edit a; revert --no-edit a; cherry-pick a; push -u origin main; fetch; pull; tag v1; branch b; stash -u
    stash pop; reset --hard; restore src; rebase -f HEAD~1; worktree add ../w; mv README.md x; rm -f x; gc --auto`;
  const observed = new Set<string>();
  for (const [index, command] of commands.split(/[;\n] */).entries()) {
    const log = runShell(
      `echo > file${index}; : > ../hooks.log; git ${command} >/dev/null 2>&1; cat ../hooks.log`,
    );
    const names = log.split("\n").filter(Boolean);
    expect(listHookNames(command.split(" ")[0]!), command).toEqual(expect.arrayContaining(names));
    for (const name of names) observed.add(name);
  }
  expect(observed.size).toBeGreaterThanOrEqual(12);
});
