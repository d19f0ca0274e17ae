import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CHAT_PLATFORMS } from "../../../app/protocol/chat.ts";
import { renderChat } from "../../../app/view/chat-card.ts";
import { executeAssessJob } from "../../../main/core/jobs.ts";
import { getPropertyTestOptions } from "../property-options.ts";
import { createTestRepository } from "../test-repository.ts";
import { toRequest } from "./fixture.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;

function buildView(request, options, disk = "read") {
  return executeAssessJob({ request, options, sessionFiles: [], disk, card: "render" }).view;
}

function buildCard(body, { cwd = "/project", home = "/home/user" } = {}, platform = "telegram") {
  const request = {
    ...toRequest(typeof body === "string" ? { command: body } : body, cwd),
    description: body.description,
  };
  const view = buildView(request, { pathContext: { home } }, cwd === "/project" ? "skip" : "read");
  return renderChat({ view, sessionName: "Agent in shop", ...CHAT_PLATFORMS[platform] });
}

const createEdit = (path, before, after) => ({
  tool_name: "Edit",
  tool_input: { file_path: path, old_string: before, new_string: after },
});

test("a card has the session, the request, its effects and its directory", () => {
  expect(buildCard({ command: "mkdir -p out\ntouch out/a", description: "Prepare" })).toEqual({
    body: expect.stringMatching(
      /^Agent in shop\n│ mkdir -p out\n│ touch out\/a\nThis will run mkdir, touch\n[^]*In folder: \/project\nCaller’s claim: Prepare$/,
    ),
    restriction: undefined,
  });
});

test.each([
  [`curl -H "Authorization: Bearer ${TOKEN}" https://api.example/user`, undefined],
  ["git show 3f786850e387550fdab836ed7e6dc881de23001b", undefined],
  ["deploy Zk8vQ2xW9pLm4RtY7uBn3HsD6fGj1AeC", "masked"],
  [{ command: "make", description: "Uses Zk8vQ2xW9pLm4RtY7uBn3HsD6fGj1AeC" }, "masked"],
  ["cp \u05d0 \u05d1", "right-to-left"],
  ["rm -rf ~", "danger"],
  [`echo ${"a ".repeat(1900)}`, "too-long"],
])("the restriction of %j is %s", (request, expected) => {
  const { body, restriction } = buildCard(request);
  expect(restriction).toBe(expected);
  expect(body).not.toMatch(/a1B2c3|Zk8vQ2/);
});

const createQuestion = (question, description) => ({
  question,
  header: "Setup",
  multiSelect: false,
  options: ["a", "b"].map((label) => ({ label, description })),
});

test("the rest of a secret value is masked next to a display-level mask", () => {
  const description = `DB_PASSWORD="headword ${TOKEN} tailword"`;
  const questions = [createQuestion("Which?", description)];
  for (const request of [
    { command: "ls", description },
    { tool_name: "AskUserQuestion", tool_input: { questions } },
  ]) {
    const { body, restriction } = buildCard(request);
    expect(body).not.toMatch(/headword|a1B2c3|tailword/);
    expect(restriction).toBe("masked");
  }
  expect(
    buildCard({ command: "ls", description: `Uses token=${TOKEN} to log in` }).restriction,
  ).toBeUndefined();
});

test("several questions are numbered as their buttons are", () => {
  const questions = [createQuestion("First?", "x"), createQuestion("Second?", "y")];
  const { body } = buildCard({ tool_name: "AskUserQuestion", tool_input: { questions } });
  expect(body).toMatch(/Q1 Setup\n│ First\?[^]*Q2 Setup\n│ Second\?/);
});

test("a bidi override gives no Allow", () => {
  expect(buildCard("echo a\u202eb").restriction).toBe("danger");
});

test("of a file, only the changed lines are sent", () => {
  const lines = Array.from({ length: 30 }, (_, index) => `  unchanged${index}();`);
  const repository = createTestRepository({
    "a.js": `function enclosing() {\n${lines.join("\n")}\n  check(user);\n}\n`,
  });
  const { body, restriction } = buildCard(
    createEdit(join(repository.cwd, "a.js"), "user", "admin"),
    repository,
  );
  expect(body).toContain("│ 32 -  check(user);\n│ 32 +  check(admin);");
  expect(body).not.toMatch(/unchanged\d|enclosing/);
  expect(restriction).toBeUndefined();
});

test.each(["../notes.txt", "link.txt", ".env"])("the content of %s is not sent", (name) => {
  const repository = createTestRepository({ ".env": "MODE=private-old\n" });
  writeFileSync(join(repository.home, "notes.txt"), "MODE=private-old\n");
  symlinkSync("../notes.txt", join(repository.cwd, "link.txt"));
  const { body, restriction } = buildCard(createEdit(join(repository.cwd, name), "old", "new"), repository);
  expect(body).not.toContain("private");
  expect(restriction).toBe("private-file");
});

test("task definitions inside the project are sent, and script files and outside tasks are not", () => {
  const repository = createTestRepository({
    "package.json": JSON.stringify({ scripts: { build: "echo defined", release: "sh release.sh" } }),
    "release.sh": "echo private\n",
  });
  writeFileSync(join(repository.home, "Makefile"), "all:\n\techo private\n");
  const inSubdirectory = { ...repository, cwd: join(repository.cwd, "src") };
  expect(buildCard("npm run build", inSubdirectory)).toEqual({
    body: expect.stringContaining("│ echo defined"),
  });
  for (const command of ["npm run release", "make -C .."]) {
    const { body, restriction } = buildCard(command, repository);
    expect(body).toContain("⟨not sent to a chat⟩");
    expect(body).not.toContain("private");
    expect(restriction).toBe("private-file");
  }
});

test("a body fits its platform, and one that can be allowed holds the end of its command", () => {
  const part = fc.tuple(
    fc.constantFrom("a ", "` ", "@everyone ", "\u200b", "😀", "\n", "<@1> "),
    fc.nat(700),
  );
  fc.assert(
    fc.property(
      fc.array(part, { maxLength: 4 }),
      fc.constantFrom(...Object.keys(CHAT_PLATFORMS)),
      (parts, platform) => {
        const text = parts.map(([piece, count]) => piece.repeat(count)).join("");
        const { body, restriction } = buildCard(`echo '${text}' last-word`, {}, platform);
        expect(body.length).toBeLessThanOrEqual(CHAT_PLATFORMS[platform].maxBodyLength);
        expect(body.isWellFormed()).toBe(true);
        expect(restriction !== undefined || body.includes("last-word")).toBe(true);
      },
    ),
    getPropertyTestOptions(100),
  );
});

test.each(["password=", "token: ", "key=", "auth="])(
  "the rest of a value after %j and a mask is not sent",
  (name) => {
    for (const value of [TOKEN, `"${TOKEN}"`])
      for (const template of ["▮", "Use ▮ now", "First\n▮"]) {
        const text = template.replace("▮", `${name}${value};remainder`);
        const question = {
          tool_name: "AskUserQuestion",
          tool_input: { questions: [{ question: text, options: [] }] },
        };
        for (const body of [{ command: "make", description: text }, question])
          expect(buildCard(body).body).not.toContain("remainder");
      }
  },
);

const UNCHECKED_ROWS = "│ -⟨secret: unchecked value⟩\n│ +⟨secret: unchecked value⟩";

function buildRemoteCard(path, before, after) {
  const request = { ...toRequest(createEdit(path, before, after)), remote: true };
  const view = buildView(request, { pathContext: {} });
  return renderChat({ view, ...CHAT_PLATFORMS.telegram });
}

test.each([
  ["src/db.ts", "changeme", "hunter2"],
  ["src/db.ts", "myPassword1", "myPassword2"],
  ["src/db.ts", '"Tr0ub4dor&3"', '"correct horse"'],
  ["src/db.ts", "swordfish", "correcthorse"],
  ["deploy.sh", "correct horse battery", "staple-horse-battery"],
  ["app/settings.py", "changeme", "correcthorse"],
  ["config/database.yml", "correct horse battery", "staple horse battery"],
  ["docker-compose.prod.yml", "482193", "771204"],
])("a remote edit of %s from %j to %j is not sent, and cannot be allowed", (path, before, after) => {
  const { body, restriction } = buildRemoteCard(path, before, after);
  expect(body).toContain(UNCHECKED_ROWS);
  for (const value of [before, after]) expect(body).not.toContain(value);
  expect(restriction).toBe("masked");
});

test.each([
  ["package.json", "^1.2.3", "~1.3.0-beta.1"],
  ["config.yml", "react@18.2.0", "react@19.0.0"],
  ["settings.py", "staging", "production"],
  ["ci.yml", "actions/checkout@v3", "actions/checkout@v4"],
  ["src/a.ts", "oldName", "getUser2"],
  ["src/a.ts", "user?.name", "items[0]"],
  ["src/a.ts", "Promise<void>", "!isReady"],
  ["src/a.ts", "sha256", "sha512"],
  ["src/a.tsx", "onClick={close}", "<ReasonInput"],
  ["src/a.py", "@dataclass", "nargs='+',"],
  ["src/a.css", "#ff00aa", "#00aaff"],
  ["README.md", "ann@example.com", "bob@example.com"],
])("a remote edit of %s from %j to %j is sent, and can be allowed", (path, before, after) => {
  const { body, restriction } = buildRemoteCard(path, before, after);
  expect(body).toContain(`│ -${before}\n│ +${after}`);
  expect(restriction).toBeUndefined();
});

test("an unnamed value is not sent if its edit does not match the file", () => {
  const repository = createTestRepository();
  const path = join(repository.cwd, "db.py");
  writeFileSync(path, 'PASSWORD = "correcthorse"\nretries = first\n');
  const mismatch = buildCard(createEdit(path, "swordfish", "correcthorse"), repository);
  expect(mismatch.body).toContain(`This is what the agent sent.\n${UNCHECKED_ROWS}`);
  expect(mismatch.body).not.toMatch(/swordfish|correcthorse/);
  expect(mismatch.restriction).toBe("masked");
  expect(buildCard(createEdit(path, "1.2.3", "1.2.4"), repository).body).toContain("│ -1.2.3\n│ +1.2.4");
  expect(buildCard(createEdit(path, "first", "second2"), repository).restriction).toBeUndefined();
});

test("an unnamed value is not sent if its file could not be read", () => {
  const request = toRequest(createEdit("settings.py", "changeme", "correcthorse"));
  const view = buildView(request, { pathContext: {}, isUnchecked: true }, "skip");
  const card = renderChat({ view, ...CHAT_PLATFORMS.telegram });
  expect(card.body).toContain(UNCHECKED_ROWS);
  expect(card.restriction).toBe("unchecked");
});
