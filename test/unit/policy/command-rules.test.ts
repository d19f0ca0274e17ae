import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import {
  buildCommandRules,
  type CommandContext,
  type CommandRule,
  describeCommandRule,
  getRuleLookupKey,
  listRuleLookupKeys,
  matchCommandRules,
  type ScopedCommandRule,
} from "../../../app/policy/command-rules.ts";
import { parseCommandTable } from "../command-table.ts";
import { ALLOWED, ASKED, PROJECT_FILES } from "./command-rule-cases.ts";
import { createCommandContext, createProject, removeProjectsAfterAll, runGit } from "./project.ts";

removeProjectsAfterAll();
const workspace = createProject(PROJECT_FILES);
runGit(workspace, "init");
runGit(workspace, "commit", "--allow-empty", "-m", "first");
const { root } = workspace;
const CONTEXT: CommandContext = createCommandContext(workspace);

/** Findings are ignored, so that each case tests the matcher and not the risk analysis. */
const parseCommands = (text: string) => analyzeBashScript(text, { cwd: root }).staticCommands;

function saveRules(text: string, existing: ScopedCommandRule[] = []): ScopedCommandRule[] | undefined {
  const commands = parseCommands(text);
  return (commands && buildCommandRules(commands, CONTEXT, existing))?.map((rule, id) => ({
    id,
    root,
    rule: JSON.parse(JSON.stringify(rule)) as CommandRule,
  }));
}

function matchText(rules: ScopedCommandRule[], text: string, overrides: Partial<CommandContext> = {}) {
  const commands = parseCommands(text);
  if (!commands) return { isMatch: false };
  const keys = listRuleLookupKeys(commands);
  const candidates = rules.filter(({ rule }) => keys.includes(getRuleLookupKey(rule)));
  return matchCommandRules(candidates, commands, { ...CONTEXT, ...overrides });
}

function isAllowedAfter(saved: string, text: string): boolean {
  const rules = saveRules(saved);
  expect(rules, `a rule for ${saved}`).toBeDefined();
  return matchText(rules!, text).isMatch;
}

describe("Commands like this", () => {
  const cases = readFileSync("test/cases/rules.jsonl", "utf8").trim().split("\n");
  test.each(cases.map((line) => JSON.parse(line) as { saved: string; command: string; allowed: boolean }))(
    "after $saved, $command is allowed: $allowed",
    ({ saved, command, allowed }) => expect(isAllowedAfter(saved, command)).toBe(allowed),
  );
  test.each(ALLOWED)("after %s, allows %s", (saved, text) => expect(isAllowedAfter(saved, text)).toBe(true));
  test.each(ASKED)("after %s, asks about %s", (saved, text) =>
    expect(isAllowedAfter(saved, text)).toBe(false),
  );

  test("the saved rules allow the command that they were saved for", () => {
    for (const text of [...ALLOWED, ...ASKED].flat()) {
      const rules = saveRules(text);
      if (rules) expect(matchText(rules, text).isMatch, text).toBe(true);
    }
  });

  test.each(parseCommandTable`
    sh -c ls
    node -e 1
    source scripts/check.sh
    sed -i s/a/b/ a.txt
    xargs ls
    sudo npm test
    npx jest
    git rebase -x make main
    git -c color.ui=never commit
    git stash show --ext-diff
    printenv | grep -c CI
    git config --list | grep user
    cat /etc/hosts
    curl https://example.com/
    npm test > log.txt
    PATH=1 npm test
    API_TOKEN=1234 npm test
    mytool send "free text"
    mytool login swordfish
    mytool sync --pass swordfish
    mytool sync -pswordfish
    mytool sync --with=Zx81kQ0p
    mytool sync Zx81kQ0p
  `)("is not offered for %s", (text) => expect(saveRules(text)).toBeUndefined());

  test("stores no message, filter or other free text", () => {
    const rules = saveRules(
      "git commit --amend -m marker; pytest --co -k marker; gh pr create -t marker; echo marker",
    );
    expect(rules).toHaveLength(3);
    expect(JSON.stringify(rules)).not.toContain("marker");
  });

  test("saves nothing for a part that is already covered", () => {
    expect(saveRules("npm test && git add . | tail", saveRules("pytest"))?.map(({ rule }) => rule)).toEqual([
      { type: "named", name: "commit" },
    ]);
  });

  test.each([
    ["gh pr view 13 --json title", "Read from GitHub with gh"],
    ["CI=1 npm test", "Run this project's test, lint and build tasks, with CI=1 set"],
    ["cd web && npm run dev", 'Run "npm run dev" in web'],
    ["tsc --noEmit", 'Run "tsc --noEmit" on any of this project\'s files, with harmless options'],
    ["gh pr comment 12 --body thanks", 'Run "gh pr comment <number>", with any text'],
  ])("describes %s", (text, expected) =>
    expect(describeCommandRule(saveRules(text)![0]!.rule)).toBe(expected),
  );

  test.each([
    ["git commit --amend", "it does not cover the option --amend"],
    ["git add . > log.txt", "no edit rule covers writing log.txt"],
    ["HUSKY=0 git commit", "the variables differ"],
    ["git add . && mytool", "it does not cover mytool"],
    ["git add . && mytool run release now", "it does not cover mytool run release"],
    ["git add . && mytool --fast run", "it does not cover mytool"],
  ])("says why the rule does not apply to %s", (text, reason) =>
    expect(matchText(saveRules("git add .")!, text)).toEqual({ isMatch: false, nearestRuleId: 0, reason }),
  );

  test("combines rules with smart mode", () => {
    expect(matchText(saveRules("npm test")!, "ls src && npm test", { smartModeRoot: root })).toEqual({
      isMatch: true,
      ruleIds: [0],
      usesSmartMode: true,
      usesEditRule: false,
    });
  });

  test.each(["CI=1 ls", "env CI=1 ls", "ls > log.txt", "CI=1 true", "npx ls"])(
    "smart mode does not cover %s",
    (text) => expect(matchText([], text, { smartModeRoot: root }).isMatch).toBe(false),
  );

  test("smart mode covers a git reader after cd", () => {
    expect(matchText([], "cd src && git diff | head", { smartModeRoot: root }).isMatch).toBe(true);
  });

  test("a rule does not apply outside its root", () => {
    const rules = saveRules("pytest")!.map((rule) => ({ ...rule, root: `${root}/src` }));
    const results = ["pytest", "pytest ../docs", `cd ${root} && pytest`].map(
      (text) => matchText(rules, text, { cwd: `${root}/src` }).isMatch,
    );
    expect(results).toEqual([true, false, false]);
  });
});

describe("with an edit rule for src", () => {
  const overrides = { isEditAllowed: (path: string) => path.startsWith(`${root}/src/`) };

  test.each(parseCommandTable`
    sed -i 's/a/b/g' src/main.ts
    cd src && sed -i '' -E -e 's|[a-z]/x|b|; 2s/c/d/' *.ts
    cat > src/new.ts <<'EOF'⏎$(literal)⏎EOF
    mkdir -p src/new && echo text >> src/new/a.txt
    printf '%s' text | tee src/new.ts
  `)("allows %s", (text) =>
    expect(matchText([], text, overrides)).toMatchObject({ isMatch: true, usesEditRule: true }),
  );

  test.each(parseCommandTable`
    sed -i 's/a/b/' a.txt
    sed -i 's/a/b/e' src/main.ts
    sed -i 's/a/b/w a.txt' src/main.ts
    sed -i 's/[/]/g;s/e;s/a/b/' src/main.ts
    sed -i 's/a/b/;1r .env' src/main.ts
    sed -i.bak 's/a/b/' src/main.ts
    sed -i 's/a/b/' src/main.ts -f a.txt
    cat .env > src/new.ts
    cat > src/new.ts <<EOF⏎$(id)⏎EOF
    echo text > src/../out/new.txt
    echo text > src/.env
    echo text > src/.ignore; true
    git -C src status > new.txt
    mytool > src/new.ts
  `)("asks about %s", (text) =>
    expect(matchText([], text, { ...overrides, smartModeRoot: root }).isMatch).toBe(false),
  );
});

test("asks once anything unmatched is added to an allowed command", () => {
  type Mutation = (command: string, word: string) => string;
  const hiddenCharacters = [..."\u200b\u202e\u00ad\u2060\ufe0f\r\x1b\0\u00a0\u{e0041}"];
  const variables =
    "PATH LD_PRELOAD NODE_OPTIONS PYTHONPATH BASH_ENV GIT_DIR GOFLAGS RUSTC_WRAPPER CC npm_config_x";
  const mutationsByKind: Mutation[][] = [
    [" && ", " || ", "; ", " | ", " |& ", " & ", "\n"].flatMap((separator): Mutation[] => [
      (command, word) => `${command}${separator}other${word}`,
      (command, word) => `other${word}${separator}${command}`,
      (command, word) => `${command}${separator}timeout 5 other${word}`,
      (command, word) => `${command}${separator}tail ../${word}`,
    ]),
    [
      "$(_)",
      '"$(_)"',
      "`_`",
      "<(_)",
      "$_",
      "${_}",
      "$((_))",
      '"$\\\n(_)"',
      "$[_]",
      '<<< "$(_)"',
      "<<EOF\n$(_)\nEOF",
    ]
      .concat([
        '"$(cat <<EOF\n$(_)\nEOF\n)"',
        "\"$(cat <<'EOF'\nx\nEOF\n_\n)\"",
        "\"$(cat <<'EOF' | _\nx\nEOF\n)\"",
      ])
      .flatMap((form): Mutation[] => [
        (command, word) => `${command} ${form.replace("_", word)}`,
        (command, word) => `${command}; echo ${form.replace("_", word)}`,
      ]),
    [">", ">>", "<", "2>", "&>", ">|", "<>", ">&", ">/dev/null"].flatMap((operator): Mutation[] => [
      (command, word) => `${command} ${operator}${word}`,
      (command, word) => `${command} | cat ${operator}${word}`,
    ]),
    variables
      .split(" ")
      .flatMap((name): Mutation[] => [
        (command, word) => `${name}=${word} ${command}`,
        (command) => `env ${name}=1 ${command}`,
        (command, word) => `${name}=${word}; ${command}`,
      ]),
  ];
  const mutation = fc.oneof(
    ...mutationsByKind.map((mutations) => fc.constantFrom(...mutations)),
    fc
      .tuple(fc.constantFrom(...hiddenCharacters), fc.nat())
      .map(([hidden, position]): Mutation => (command) => {
        const index = position % (command.length + 1);
        return command.slice(0, index) + hidden + command.slice(index);
      }),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...ALLOWED),
      mutation,
      fc.stringMatching(/^[a-z]{1,6}$/),
      ([saved, command], mutate, word) => !isAllowedAfter(saved, mutate(command, word)),
    ),
    { seed: 14, numRuns: 2000 },
  );
});
