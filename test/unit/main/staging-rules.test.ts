import { expect, test } from "vitest";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const CREATE = "mkdir -p conf; echo A=1 > conf/.env";
const TRACK = `${CREATE}; git add conf; git commit -qm conf`;
const MODIFY = `${TRACK}; echo A=2 > conf/.env`;
const IGNORE = `${CREATE}; echo .env > .gitignore`;

test.each([
  [CREATE, "git add -A", "ask"],
  [CREATE, "git add .", "ask"],
  [CREATE, "git add conf", "ask"],
  [CREATE, "git add conf/", "ask"],
  [CREATE, "git add con*", "ask"],
  [CREATE, "git add 'c*v'", "ask"],
  [CREATE, "git add :/", "ask"],
  [CREATE, "git add ':!src'", "ask"],
  [CREATE, "git add ':(icase)CONF'", "ask"],
  [CREATE, "git add -N .", "ask"],
  [CREATE, "git stage .", "ask"],
  [CREATE, "cd src && git add -A", "ask"],
  [CREATE, "git -C conf add .", "ask"],
  [CREATE, "git add --pathspec-from-file=list.txt", "ask"],
  [CREATE, "git ls-files -o | xargs git add", "ask"],
  [CREATE, "git add src", "allow"],
  [CREATE, "git add ':!conf'", "allow"],
  [CREATE, "cd src && git add .", "allow"],
  [CREATE, "git add -u", "allow"],
  [CREATE, "git add -n .", "allow"],
  [CREATE, "git commit -am two", "allow"],
  [IGNORE, "git add -A && git commit -m two", "allow"],
  [IGNORE, "git add -f .", "ask"],
  [IGNORE, "git add --forc .", "ask"],
  [IGNORE, "echo '!.env' >> .gitignore && git add -A", "ask"],
  [TRACK, "git add -A && git commit -am two", "allow"],
  [`${TRACK}; rm conf/.env`, "git add -A && git commit -m two", "allow"],
  [`${TRACK}; git rm -q --cached conf/.env`, "git commit -m two", "allow"],
  [MODIFY, "git add -u", "ask"],
  [MODIFY, "git commit -am two", "ask"],
  [MODIFY, "git commit -m two conf", "ask"],
  [MODIFY, "git commit -m two", "allow"],
  [MODIFY, "git commit -F - <<'END'\ntwo\nEND", "allow"],
  [MODIFY, "git commit -m two src", "allow"],
  [`${CREATE}; git add conf`, "git commit -m two", "ask"],
  [`${IGNORE}; ln -s conf/.env notes.txt`, "git add -A", "ask"],
  [`${CREATE}; echo /conf > .gitignore`, "cp -r conf other && git add other", "ask"],
  ["mkdir dist; echo 1 > dist/server.key", "git add -A", "ask"],
  ["echo A= > .env.example", "git add -A", "allow"],
  ["true", "git checkout -b fix && git add -A && git commit -m two", "allow"],
  ["true", "report && git add -A && git commit -m two", "allow"],
  ["true", `git add -A && git commit -m "$(cat <<'END'\ntwo\nEND\n)"`, "allow"],
])("after `%s`, an exact rule for `%s`: %s", async (change, command, expected) => {
  const { save, runShell, getDecision } = openRepositoryCore();
  await save(command, "exact");
  runShell(change);
  expect(await getDecision(command)).toBe(expected);
});

test.each(["tar xf a.tar && git add -A", "git init -q lib && git -C lib add -A"])(
  "no rule is offered for `%s`, whose files are unknown",
  async (command) => {
    const { core, buildRequest } = openRepositoryCore();
    const { entry, withdraw } = await submitRequest(core, buildRequest(command));
    expect(await core.ruleEditor.buildProposal(entry)).toBeUndefined();
    withdraw();
  },
);

test.each(["git add -A && git commit -m one", "git commit --amend -a --no-edit"])(
  "the widest rule for `%s` names the credential file",
  async (command) => {
    const { save, runShell, decide } = openRepositoryCore();
    runShell(TRACK);
    await save(command);
    expect((await decide(command)).decision).toBe("allow");
    runShell("echo A=2 > conf/.env");
    expect((await decide(command)).hint).toContain("the credential file conf/.env");
  },
);
