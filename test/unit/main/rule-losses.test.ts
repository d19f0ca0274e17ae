import { expect, test } from "vitest";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const FILES = {
  ".gitignore": "dist\n*.local\n",
  "docs/guide.md": "guide\n",
  "clean.sh": "rm -rf docs\n",
  "package.json": JSON.stringify({ scripts: { build: "rm -rf dist && tsc", drop: "git stash drop" } }),
};
const EDIT = {
  tool_name: "Edit",
  tool_input: { file_path: "/project/src/a.js", old_string: "1", new_string: "2" },
};
const MODIFY = "echo mine >> src/a.js";
const STASH = `${MODIFY} && git stash -q`;
const UNMERGED = `git switch -qc old && ${MODIFY} && git commit -qam x && git switch -q main`;

test.each([
  ["git stash drop", STASH],
  ["git stash clear", STASH],
  ["npm run drop", STASH],
  ["git branch -D old", UNMERGED],
  ["git branch --delete --force old", UNMERGED],
  ["git branch -df old", UNMERGED],
  ["git branch -M old", UNMERGED],
  ["git branch -f old main", UNMERGED],
  ["git checkout -B old", UNMERGED],
  ["git switch -C old main", UNMERGED],
  ["git reset --hard worktree", `${MODIFY} && git commit -qam x`],
  ["git worktree remove --force ../worktree", "echo mine > ../worktree/new.js"],
  ["git worktree remove ../worktree", "echo mine > ../worktree/a.local"],
  ["git clean -fd", "git update-index --split-index"],
  ["git clean -fdX", "echo mine > a.local"],
  ["git checkout -- src", MODIFY],
  ["rm -rf docs", "echo mine > docs/a.local"],
  ["sh clean.sh", "echo mine > docs/new.md"],
  ["sed -i d src/a.js", MODIFY],
  ["sed -i '1,$d' src/a.js", MODIFY],
  ["sed -n -i 1p src/a.js", MODIFY],
  ["truncate -s 0 src/a.js", MODIFY],
  ["mv README.md src/a.js", MODIFY],
  ["cp README.md src/a.js", MODIFY],
  ["rsync -a --delete docs/ src/", "echo mine > src/new.js"],
])("an exact rule for %s allows it, until: %s", async (command, change) => {
  const { save, runShell, getDecision } = openRepositoryCore(FILES);
  expect(await save(command, "exact")).toBe(true);
  expect(await getDecision(command)).toBe("allow");
  runShell(change);
  expect(await getDecision(command)).toBe("ask");
});

test.each([
  ["npm run build", `mkdir dist && echo 1 > dist/a.js && ${MODIFY}`],
  ["cargo build && rm -rf dist", "mkdir dist && echo 1 > dist/a.js"],
  ["find dist -name '*.map' -delete", "mkdir dist && echo 1 > dist/a.map"],
  ["rsync -a --delete docs/ dist/", "mkdir dist && echo 1 > dist/a.js"],
  ["git branch -D old", "git branch old && git commit -q --allow-empty -m x"],
  ["git branch -D old", `${UNMERGED} && git update-ref refs/remotes/origin/old old`],
  ["git branch -d old", UNMERGED],
  ["git switch next && git branch -D old", "git branch old && git branch next"],
  ["git reset --hard old", UNMERGED],
  ["git fetch && git reset --hard origin/main", "git update-ref refs/remotes/origin/main main"],
  ["git pull", MODIFY],
  ["git commit -m push", MODIFY],
  ["git stash pop", STASH],
  ["sed -i s/a/d/ src/a.js", MODIFY],
  ["rm -rf docs", MODIFY],
])("an exact rule for %s still allows it after: %s", async (command, change) => {
  const { save, runShell, getDecision } = openRepositoryCore(FILES);
  runShell(change);
  expect(await save(command, "exact")).toBe(true);
  expect(await getDecision(command)).toBe("allow");
});

test.each([
  'rm -f "$TARGET"',
  "rm $(cat list.txt)",
  "cat list.txt | xargs rm",
  "find src -name '*.tmp' -delete",
  "find src -name '*.tmp' -exec rm {} +",
  "git branch --merged | xargs git branch -D",
  'git branch -D "$NAME"',
  "git clean -fd --unknown",
  "git read-tree --reset -u HEAD",
  "git reflog expire --all",
  "git update-ref -d refs/stash",
  "tar -xf a.tar",
  'date > "$OUTPUT"',
])("no rule is offered for %s, whose targets are unchecked", async (command) => {
  expect(await openRepositoryCore(FILES).save(command)).toBe(false);
});

test.each(["shred -u README.md", "rm -P dist/a.js"])("no rule is offered for %s", async (command) => {
  expect(await openRepositoryCore(FILES).save(command)).toBe(false);
});

test("the offer says that a rule would not apply to a request that loses work", async () => {
  const { core, buildRequest, runShell } = openRepositoryCore();
  const getOffer = async () => {
    const { entry, withdraw } = await submitRequest(core, buildRequest("git reset --hard"));
    const proposal = await core.ruleEditor.buildProposal(entry);
    withdraw();
    return proposal.offer;
  };
  expect((await getOffer()).losesWork).toBe(false);
  runShell(MODIFY);
  expect((await getOffer()).losesWork).toBe(true);
});

test.each(["git clean -fd", "rm -f src/new.js", "rm -rf src"])(
  "a rule for %s asks about a file that the session made, until it is committed",
  async (command) => {
    const { save, decide, runShell, getDecision } = openRepositoryCore();
    await save(command, "exact");
    await decide("echo mine > src/new.js", {}, true);
    runShell("echo mine > src/new.js");
    expect(await getDecision(command)).toBe("ask");
    runShell("git add -A && git commit -qm x");
    expect(await getDecision(command)).toBe("allow");
  },
);

test.each([
  ["sed -i s/1/2/ src/a.js", "allow"],
  ["cat > src/a.js <<'EOF'\n2\nEOF", "allow"],
  ["sed -i d src/a.js", "ask"],
  [": > src/a.js", "ask"],
  ["echo 2 > src/a.local", "ask"],
])("under an edit rule, with uncommitted changes, %j: %s", async (command, expected) => {
  const { save, runShell, getDecision } = openRepositoryCore(FILES);
  expect(await save(EDIT)).toBe(true);
  await save("cat README.md");
  runShell(`${MODIFY} && echo mine > src/a.local`);
  expect(await getDecision(command)).toBe(expected);
});

test.each([
  ["git switch other && cat notes.txt", "ask"],
  ["git checkout other && head -1 src/link/id_rsa", "ask"],
  ["git switch other; cat *.txt", "ask"],
  ["git switch other && grep -r KEY src", "ask"],
  ["git switch other && grep -r KEY", "ask"],
  ["git switch other && rg KEY", "ask"],
  ["git switch other && cd src && rg KEY", "ask"],
  ["git switch other && cd src/link && ls", "ask"],
  ["git switch other && ls src/link/", "ask"],
  ["git switch other && jq . notes.txt", "ask"],
  ["git switch -c fix other && cat notes.txt", "ask"],
  ["git merge other && cat notes.txt", "ask"],
  ["git switch other && cat README.md", "allow"],
  ["git switch other && grep -r KEY docs", "allow"],
  ["git switch other && git status | grep new", "allow"],
  ["git switch -c fix && grep -r KEY src", "allow"],
  ["cat notes.txt; git switch other", "allow"],
])("with rules for reads and branches, %s: %s", async (command, expected) => {
  const { save, runShell, getDecision } = openRepositoryCore({ ...FILES, "src/link/a.js": "1\n" });
  for (const saved of ["git switch main", "cat README.md", "git merge other"]) await save(saved);
  runShell(`git switch -qc other; rm -r src/link; ln -s ~/.ssh src/link; ln -s ~/.ssh/id_rsa notes.txt
    echo KEY=made-up > src/.env; git add -A; git commit -qm x; git switch -q main`);
  expect(await getDecision(command)).toBe(expected);
});

test.each([
  ["git diff | git apply -R", "ask"],
  ["git diff | patch -Rp1", "ask"],
  ["git apply --reverse fix.patch", "ask"],
  ["git apply fix.patch", "allow"],
  ["git apply -R --check fix.patch", "allow"],
])("with uncommitted changes, an exact rule for %s gives: %s", async (command, expected) => {
  const { save, runShell, getDecision } = openRepositoryCore(FILES);
  await save(command, "exact");
  runShell(MODIFY);
  expect(await getDecision(command)).toBe(expected);
});
