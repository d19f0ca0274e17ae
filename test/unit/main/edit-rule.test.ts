import { describe, expect, test } from "vitest";
import { submitRequest } from "./fixture.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const writeFile = (path: string) => ({
  tool_name: "Write",
  tool_input: { file_path: `/project/${path}`, content: "y\n" },
});
const splitWords = (text: string): string[] => text.trim().split(/\s+/);

async function openWithEditRule(files = {}, setup = "true") {
  const fixture = openRepositoryCore(files);
  fixture.runShell(setup);
  expect(await fixture.save(writeFile("src/a.js"))).toBe(true);
  /** `expected` is `allow`, or a part of the card's hint. */
  const expectOutcome = async (body, expected: string) => {
    const { decision, hint } = await fixture.decide(body);
    expect
      .soft(decision === "ask" ? `ask: ${hint}` : decision, JSON.stringify(body))
      .toMatch(expected === "allow" ? /^allow$/ : expected);
  };
  return { ...fixture, expectOutcome };
}

describe("the files that an edit rule covers", () => {
  test.each([
    [
      "allow",
      `main.py src/App.tsx src/lib.rs cmd/main.go src/config.ts src/app/app.config.ts src/build.rs shop/tasks.py
       tests/conftest.py src/hooks/use-cart.ts src/external/api.ts src/deps/graph.ts src/ci/status.ts src/vendors.ts
       src/makefile-parser.ts scripts/report.sh db/001.sql src/a.css README.md LICENSE docs/guide.rst notes.txt
       docs/agents-guide.md test/fixtures/user.json tests/cases/a.yaml testdata/a.toml src/cart.test.yaml locales/en/settings.json
       config/locales/en.yml src/countries.json data.json openapi.yaml public/logo.svg res/layout/main.xml
       src/__snapshots__/a.test.ts.snap logs/.gitkeep web/src/a.ts app/[id]/page.tsx src/./b.js src/../src/c.js`,
    ],
    [
      "hidden",
      ".eslintrc.js .yarn/releases/yarn.cjs .roo/rules/a.md .gitlab/ci/a.yml web/.storybook/main.ts .new-tool/a.txt",
    ],
    [
      "belongs to a dependency",
      `node_modules/a/index.js web/node_modules/a/README.md vendor/a/a.go third_party/a.c Pods/A/a.swift deps/a/a.ex
       web/deps/a.js lib/python3.12/site-packages/a.py env311/bin/activate_this.py NODE_MODULES/a.js`,
    ],
    [
      "defines tasks or dependencies",
      `package.json test/fixtures/package.json package-lock.json pnpm-lock.yaml crates/a/Cargo.toml requirements-dev.txt
       requirements/base.txt src/CMakeLists.txt pom.xml Makefile Taskfile.dist.yml gulpfile.js noxfile.py mix.exs
       Package.swift buildSrc/src/A.kt Dockerfile`,
    ],
    [
      "as configuration",
      `vitest.config.ts web/vite.config.mts e2e/playwright.config.ts karma.conf.js tests/tsconfig.json biome.json
       web/biome.json build.rs setup.py conftest.py src/sitecustomize.py mcp.json tools/mcp.json config/app.json
       deploy/app.yaml docs/docker-compose.yml docs/conf.py new-tool.toml lefthook.yml`,
    ],
    ["instructions for an agent", "AGENTS.md AGENTS.override.md web/CLAUDE.md skills/a/SKILL.md a.prompt.md"],
    [
      "configures CI",
      "Jenkinsfile.prod Jenkinsfile.groovy ci/test.sh azure-pipelines.yml docs/buildspec.yml",
    ],
    [
      "not a known kind",
      "gradlew gradlew.bat build.gradle build.gradle.kts go.mod yarn.lock Gemfile a.mk bin/tool a.pth",
    ],
  ])("%s", async (expected, paths) => {
    const { expectOutcome } = await openWithEditRule({
      "web/package.json": "{}",
      "env311/pyvenv.cfg": "",
      "src/index.js": "",
    });
    for (const path of splitWords(paths)) await expectOutcome(writeFile(path), expected);
  });

  test.each([
    ["git config core.hooksPath tools/git", "tools/git/lib.sh"],
    ['git config core.hooksPath "$PWD/tools/git/"', "tools/git/sub/check.py"],
    ["git config core.hooksPath later", "later/lib.sh"],
    ["ln -s tools/git link && git config core.hooksPath link", "tools/git/lib.sh"],
    ["mkdir -p .git/hooks && ln -s ../../tools/git/lib.sh .git/hooks/pre-commit", "tools/git/lib.sh"],
    ["git config core.hooksPath . && ln -s tools/git/lib.sh pre-push", "tools/git/lib.sh"],
  ])("after %s, %s is a hook", async (setup, path) => {
    const { expectOutcome } = await openWithEditRule({ "tools/git/lib.sh": "date\n" }, setup);
    await expectOutcome(writeFile(path), "git’s hooks");
    await expectOutcome(writeFile("tools/github/lib.sh"), "allow");
  });

  test("a shell command is judged by the same kinds, and a directory by its location", async () => {
    const { expectOutcome } = await openWithEditRule({ "biome.json": "{}" });
    await expectOutcome("mkdir -p src/new/parts docs/v1.2 && touch src/b.ts", "allow");
    await expectOutcome("mkdir -p node_modules/a", "node_modules/a belongs to a dependency");
    await expectOutcome("sed -i 's/a/b/' biome.json", "biome.json may be loaded by a tool");
    for (const command of ["chmod +x src/a.js", "ln -s biome.json src/b.js"])
      await expectOutcome(command, "ask");
  });

  test("a patch that deletes or renames needs every name to be covered", async () => {
    const { core, buildRequest } = await openWithEditRule({ "src/b.js": "1\n", "biome.json": "1\n" });
    const isAllowed = async (change) => {
      const request = { ...buildRequest(writeFile("a.js")), subject: { kind: "edit", changes: [change] } };
      const { entry, withdraw } = await submitRequest(core, request);
      withdraw?.();
      return !entry;
    };
    const rename = (path, movedTo) => isAllowed({ action: "patch", path, movedTo, lines: "@@\n-1\n+2" });
    expect(await isAllowed({ action: "delete", path: "src/b.js" })).toBe(true);
    expect(await isAllowed({ action: "delete", path: "biome.json" })).toBe(false);
    expect(await rename("src/b.js", "src/c.js")).toBe(true);
    expect(await rename("src/b.js", "vite.config.js")).toBe(false);
    expect(await rename("biome.json", "src/c.js")).toBe(false);
  });
});

describe("a request that writes code and runs it", () => {
  const FILES = {
    "package.json": '{"scripts":{"test":"vitest run"}}',
    "src/b.js": "1\n",
    "README.md": "1\n",
  };
  const EDIT = "sed -i 's/1/2/' src/b.js";
  const HINT = "and also runs the project’s code";

  test("asks, unless it writes only text or runs nothing afterwards", async () => {
    const { save, expectOutcome } = await openWithEditRule(FILES);
    for (const command of ["npm test", "mytool check", "cat README.md"]) await save(command);
    for (const command of [
      `${EDIT} && npm test`,
      `${EDIT}; timeout 60 npm test | tail -5`,
      `npm test || ${EDIT} && npm test`,
      `${EDIT} && mytool check`,
      "echo 1 > src/c.test.js && npm test",
      "cd src && echo 1 | tee c.py && pytest",
      "echo 1 > src/c.json && npm test",
      "npm test > src/c.test.js",
      "npm test | tee src/c.test.js",
    ])
      await expectOutcome(command, HINT);
    for (const command of [
      "npm test > out.log",
      "eslint src/*.js > out.log",
      "npm test 2>&1 | tee out.txt",
      "npm test > results.json",
      "npm test > out.log; npm test >> out.log",
      "mkdir -p logs && npm test > logs/a.log",
      "sed -i 's/1/2/' README.md && npm test",
      `npm test && ${EDIT}`,
      `${EDIT} && cat src/b.js | head -1`,
      `${EDIT} && echo 1 > src/c.js`,
    ])
      await expectOutcome(command, "allow");
    await expectOutcome("echo 1 > a.txt && node --test a.txt", "ask");
    await expectOutcome("echo 1 > a.txt && eslint a.txt", HINT);
  });

  test("a commit runs code only if there is a hook", async () => {
    const { save, runShell, expectOutcome } = await openWithEditRule(FILES);
    await save("git commit -m one");
    await expectOutcome(`${EDIT} && git commit -m two src/b.js`, "allow");
    runShell("mkdir -p .git/hooks && echo true > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit");
    await expectOutcome(`${EDIT} && git commit -m two src/b.js`, HINT);
    await expectOutcome(`${EDIT} && git add src/b.js`, "allow");
  });

  test("an exact rule allows the very command that it was saved for", async () => {
    const { save, expectOutcome } = await openWithEditRule(FILES);
    await save("npm test");
    await save(`${EDIT} && npm test`);
    await expectOutcome(`${EDIT} && npm test`, "allow");
    await expectOutcome("sed -i 's/1/3/' src/b.js && npm test", HINT);
  });
});
