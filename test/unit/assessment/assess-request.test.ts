import { join } from "node:path";
import { expect, test } from "vitest";
import { assessRequest } from "../../../app/assessment/assess-request.ts";
import { openRequestWorkspace } from "../../../app/assessment/request-workspace.ts";
import { getRisk } from "../../../app/findings/codes.ts";
import { renderCard } from "../../../app/view/request-view.ts";
import { createTestRepository } from "../test-repository.ts";

const HIDDEN = "a\u202eb";
const PACKAGE_JSON = JSON.stringify({ scripts: { [`x${HIDDEN}`]: "true", clean: "rm -rf ~" } });

function createAssessor(setUp = "true") {
  const { cwd, home, runShell } = createTestRepository({ "package.json": PACKAGE_JSON });
  runShell(setUp);
  const assess = (fields, readsDisk = true) => {
    const request = { cwd, subject: { kind: "shell", text: "true" }, ...fields };
    const workspace = readsDisk ? openRequestWorkspace(request, home, []) : undefined;
    return assessRequest(request, { pathContext: { home } }, workspace);
  };
  return { cwd, assess };
}

const createEdit = (...changes) => ({ subject: { kind: "edit", changes } });
const createCommand = (text) => ({ subject: { kind: "shell", text } });
const listCodes = (findings) => [...new Set(findings.map(({ code }) => code))].sort();
const QUESTION = {
  text: "Which?",
  options: [{ label: "One", preview: HIDDEN }],
  isMultiple: false,
  allowsText: false,
};

test.each([
  ["a followed script", createCommand("npm run clean")],
  ["a description", { description: HIDDEN }],
  ["a long description", { description: HIDDEN.padEnd(700, "c") }],
  ["an agent's name", { agent: HIDDEN }],
  ["a variable", { env: { "A B": "1", LD_PRELOAD: "x.so" } }],
  ["a hook", { hook: { unverified: true } }],
  ["an argument's key", { arguments: { outer: { [HIDDEN]: 1 } } }],
  ["a tool's name", { subject: { kind: "tool", name: HIDDEN } }],
  ["a tool's path", { subject: { kind: "tool", name: "put" }, arguments: { path: "~/.bashrc" } }],
  ["a tool's link", { subject: { kind: "tool", name: "put" }, arguments: { path: "./profile" } }],
  ["a tool's command", { subject: { kind: "tool", name: "run" }, arguments: { argv: ["rm", "-rf", "/"] } }],
  ["an edit's path", createEdit({ action: "write", path: HIDDEN, content: "1\n" })],
  ["an edit's link", createEdit({ action: "write", path: "profile", content: "1\n" })],
  ["a move", createEdit({ action: "patch", path: "src/a.js", lines: "", movedTo: "../.bashrc" })],
  ["added text", createEdit({ action: "replace", path: "src/a.js", before: "1", after: HIDDEN })],
  [
    "an edit that does not apply",
    createEdit({ action: "replace", path: "gone", before: "1", after: HIDDEN }),
  ],
  ["a lost file", createEdit({ action: "delete", path: "notes.md" })],
  ["a plan", { subject: { kind: "plan", text: "Go", path: HIDDEN } }],
  ["a question", { subject: { kind: "question", questions: [QUESTION] } }],
])("the findings in %s are in the assessment, and the card lists the same", (_name, fields) => {
  const { assess } = createAssessor("echo draft > notes.md; ln -s ../.bashrc profile");
  expect(assess(fields).facts.risk).toMatch(/caution|danger/);
  for (const assessment of [assess(fields), assess(fields, false)]) {
    const { card, summary } = renderCard(assessment);
    expect(listCodes(card.findings)).toEqual(listCodes(assessment.facts.findings));
    expect(summary.risk).toBe(getRisk(card.findings));
  }
});

test("the assessment keeps the findings that the card omits", () => {
  const changes = Array.from({ length: 30 }, (_, index) => ({ action: "delete", path: `notes/${index}` }));
  const { assess } = createAssessor("mkdir notes; for n in $(seq 0 29); do echo draft > notes/$n; done");
  const assessment = assess(createEdit(...changes));
  expect(assessment.facts.findings.filter(({ type }) => type === "deletes-unrecoverable")).toHaveLength(30);
  expect(renderCard(assessment).card.findings).toHaveLength(21);
});

test("without the disk, an operation has its path as it is written", () => {
  const { cwd, assess } = createAssessor();
  expect(assess(createCommand("cd src && rm *.js"), false).facts.operations).toMatchObject([
    { access: "delete", namedPaths: [join(cwd, "src/*.js")], paths: [], certainty: "unknown" },
  ]);
});

test("each edit is an operation on the files that the earlier ones leave", () => {
  const { cwd, assess } = createAssessor("echo draft > notes.md");
  const { facts } = assess(
    createEdit(
      { action: "replace", path: "src/a.js", before: "1", after: "2" },
      { action: "patch", path: "notes.md", lines: "", movedTo: "old.md" },
      { action: "delete", path: "old.md" },
    ),
  );
  expect(facts.operations.map(({ access, paths }) => [access, ...paths])).toEqual([
    ["write", join(cwd, "src/a.js")],
    ["write", join(cwd, "notes.md")],
    ["write", join(cwd, "old.md")],
    ["delete", join(cwd, "old.md")],
  ]);
  expect(facts.findings).toMatchObject([{ type: "deletes-unrecoverable", detail: "notes.md" }]);
});

test("with the disk, the project is the repository around the working directory", () => {
  const { cwd, assess } = createAssessor();
  const directory = join(cwd, "src");
  expect(assess({ cwd: directory }).facts.project).toEqual({
    directory,
    root: cwd,
    repositoryId: join(cwd, ".git"),
  });
});

test("the facts can be sent to another thread", () => {
  const { facts } = createAssessor().assess(createCommand("npm run clean; git reset --hard; git push"));
  expect(structuredClone(facts)).toEqual(facts);
});
