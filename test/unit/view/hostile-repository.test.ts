import { existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { executeAssessJob } from "../../../main/core/jobs.ts";
import { createTestRepository } from "../test-repository.ts";
import { toRequest } from "./fixture.ts";

/** CPU time, so that a busy machine does not fail the tests. It is below the disk timeout of `buildView`. */
const MAX_CPU_MS = 4000;

function createHostileRepository(files = {}, change = "") {
  const repository = createTestRepository(files);
  repository.runShell(change);
  const buildCard = (body) => {
    const usageBefore = process.cpuUsage();
    const { card, errors, lines, summary } = repository.buildView(body);
    const { user, system } = process.cpuUsage(usageBefore);
    expect((user + system) / 1000).toBeLessThan(MAX_CPU_MS);
    expect(errors).toEqual([]);
    const statements = card.consequences.map((parts) => parts.map(({ text }) => text).join(""));
    const messages = card.findings.map(({ message }) => message);
    return { risk: summary.risk, text: [...lines, ...messages, ...statements].join("\n") };
  };
  return { ...repository, buildCard };
}

const toWrite = (name) => ({
  tool_name: "Write",
  tool_input: { file_path: `/project/${name}`, content: "x" },
});
const matchCaution = (pattern) => ({ risk: "caution", text: expect.stringMatching(pattern) });

test("nothing that .git/config, a hook or a Makefile names is executed", () => {
  const { home, buildCard } = createHostileRepository(
    {
      ".gitattributes": "* filter=probe diff=probe\n",
      Makefile: "X := $(shell touch ../executed)\nall:\n\t+touch ../executed\n",
    },
    `printf '#!/bin/sh\ntouch %s/executed\n' "$HOME" > ../probe && chmod +x ../probe
    echo 2 > src/a.js
    for name in core.fsmonitor core.pager core.sshCommand filter.probe.clean filter.probe.smudge diff.probe.textconv
    do git config "$name" "$HOME/probe"; done
    mkdir -p .git/hooks && cp ../probe .git/hooks/post-index-change
    mkfifo ../pipe && git config core.excludesFile "$HOME/pipe"
    printf '[include]\npath = config\npath = %s/pipe\n' "$HOME" >> .git/config`,
  );
  for (const command of ["git reset --hard", "git checkout src", "rm -rf src"])
    expect(buildCard(command)).toEqual(matchCaution(/src\/a\.js/));
  for (const body of ["git push", "git clean -fdx", "make", toWrite("src/a.js")]) buildCard(body);
  expect(existsSync(join(home, "executed"))).toBe(false);
});

test("a FIFO in place of a script, a manifest or the index is not opened", () => {
  const { buildCard } = createHostileRepository(
    {},
    "rm .git/index && mkfifo run.sh package.json Makefile deno.json .git/index",
  );
  for (const command of ["bash run.sh", "./run.sh", "npm test", "make", "deno task a"])
    expect(buildCard(command)).toEqual(matchCaution(/not a regular file/));
  expect(buildCard(toWrite("run.sh")).text).toMatch(/FIFO.*what it loses is not shown/);
  expect(buildCard("rm src/a.js")).toEqual(matchCaution(/could not be established/));
});

test("a link loop is reported", () => {
  const { buildCard } = createHostileRepository({}, "ln -s b a && ln -s a b && ln -s . src/self");
  for (const body of ["bash a", "echo 1 > a", "rm -rf a/x"])
    expect(buildCard(body)).toEqual(matchCaution(/loop/));
  expect(buildCard(toWrite("a")).text).toMatch(/link that cannot be resolved/);
  expect(buildCard("rm -rf src").text).toMatch(/2 files/);
});

test("scripts that call each other are shown once, with their findings", () => {
  const { buildCard } = createHostileRepository({
    "package.json": JSON.stringify({ scripts: { a: "bash b.sh" } }),
    "b.sh": "make c\n",
    Makefile: "c: d\n\tnpm run a\nd: c\n\tgit push --force\n",
    "grow.sh": 'bash grow.sh "$1x"\nbash grow.sh "$1y"\n',
  });
  const { risk, text } = buildCard("npm run a");
  expect(risk).toBe("caution");
  expect(text.match(/git push --force/g)).toHaveLength(1);
  expect(buildCard("bash grow.sh a")).toEqual(matchCaution(/Too many scripts/));
});

test("a 1 GB file is not read", () => {
  const { cwd, buildCard } = createHostileRepository({ "big.sh": "true\n" });
  truncateSync(join(cwd, "big.sh"), 2 ** 30);
  expect(buildCard("bash big.sh")).toEqual(matchCaution(/too large/));
  expect(buildCard("rm big.sh")).toEqual(matchCaution(/git cannot restore/));
  expect(buildCard(toWrite("big.sh"))).toEqual(matchCaution(/too large \(1 GB\)/));
});

test("a script with 20,000 starts stops at the limit instead of the timeout", () => {
  const { buildCard } = createHostileRepository({ "run.sh": "./b\n".repeat(20_000) });
  expect(buildCard("bash run.sh")).toEqual(matchCaution(/Too many scripts/));
});

test.each([
  ["python3 a.py", 'password="'.repeat(12_000) + "\nshutil.rmtree(x)\n", /rmtree/],
  ["node a.js", "a b ) ( ".repeat(15_000) + "\nfs.rmSync(x)\n", /rmSync/],
  ["bun a.ts", "let a: import('x') ) ;\n".repeat(4000) + "\nfs.rmSync(x)\n", /rmSync/],
])("error recovery is bounded in %s, and the rest is searched", (command, text, pattern) => {
  const { buildView, buildCard } = createHostileRepository({ [command.split(" ")[1]]: text });
  expect(buildCard(command).risk).toBe("caution");
  expect(JSON.stringify(buildView(command).card.findings)).toMatch(pattern);
});

test("nothing is read for a remote request", () => {
  const { cwd, home } = createHostileRepository({ "run.sh": "rm -rf ~\n" });
  const request = { ...toRequest({ command: "bash run.sh; rm src/a.js" }, cwd), remote: true };
  const options = { pathContext: { home } };
  const { view, facts } = executeAssessJob({
    request,
    options,
    sessionFiles: [],
    disk: "read",
    card: "render",
  });
  expect([facts.pins, view.card.consequences, view.contextDigest]).toEqual([[], [], undefined]);
});
