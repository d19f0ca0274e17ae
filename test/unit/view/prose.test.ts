import { describe, expect, test } from "vitest";
import { inspect } from "../../../app/inspect/index.ts";
import { buildTestView, toRequest } from "./fixture.ts";

const substituteHeredoc = (body: string, delimiter = "'EOF'") => `"$(cat <<${delimiter}\n${body}\nEOF\n)"`;
const listRuns = (command: string) => buildTestView(toRequest({ command })).rows.flatMap(({ runs }) => runs);
const listProse = (command: string) =>
  listRuns(command)
    .filter(({ isProse }) => isProse)
    .map(({ text }) => text);

describe("typography", () => {
  test.each([
    'git commit -m "Fix x — y"',
    'git add -A && git commit -am "Don’t retry “stale” jobs… 1–3 → 4" -m "The users’ files—all of them"',
    "git commit -m 'Don’t rename ‘it’s’ or 5″ disks'",
    'git commit --message="Rename “$name” — twice"',
    'git commit -m "Korrigiere „Preis“, el error —raro— et voilà\u202f: 5\xa0€"',
    'git commit -m "fix：修复 login（again）"',
    `git commit -m ${substituteHeredoc("Fix x — y\n\nIt’s “done” (mostly), the users’ too”")}`,
    `git commit -m ${substituteHeredoc("Release $version — final", "EOF")}`,
    "git commit -F - <<'EOF'\nFix x — y\nEOF",
    "git commit -F - <<-EOF\n\tFix x — y\n\tEOF",
    `gh pr create --title "Fix x — y" --body ${substituteHeredoc("## Summary\n- It's `a` — “b”")}`,
    "gh pr comment 1 --body-file - <<'EOF'\nDone — thanks\nEOF",
    'git commit -m"a — b" "--message=c — d"',
    `gh pr edit 1 --body=${substituteHeredoc("a — b")}`,
    'git tag -a v1 -m "One — “first”"',
    `bash -c 'git commit -m "Fix x — y"'`,
    'git commit -m "Fix x — y" && python3 report.py',
  ])("in %j has no mark and no finding", (command) => {
    const { segments, findings } = inspect(command);
    expect(segments.filter(({ type }) => type !== "text")).toEqual([]);
    expect(findings.filter(({ code }) => code.startsWith("lookalike"))).toEqual([]);
  });

  test.each([
    ["rm —rf build", "—"],
    ['git commit —amend -m "a — b"', "—"],
    ['git commit -m "Run rm —rf"', "—"],
    ["git commit -m “Fix x”", "“”"],
    ["git commit -m a\xa0b", "\xa0"],
    ['git commit -m "a” && ls “b"', "”“"],
    ['git commit -m "a“ && ls ”b"', "“”"],
    ['git commit -m "say “hi"; id; git commit -m "there” ok"', "“”"],
    ["git commit -m 'a’; id; echo ‘b'", "’‘"],
    [`bash -c 'git commit -m "a’; id"'`, "’"],
    ['git commit -m "a — b" "docs—old"', "—"],
    ['git commit -m "See https://my‑bank.example — now"', "‑"],
    ['git commit -m "a∕b ｜ c"', "∕｜"],
    ['git commit -m "Fix p\u0430ypal"', "\u0430"],
    ['git commit -m "a — $(cat "b—c")"', "—"],
    ['git commit -m "a — b\u200b\u202e"', String.raw`\u200b\u202e`],
  ])("in %j marks only %j", (command, expected) => {
    const { segments, findings } = inspect(command);
    const marks = segments.filter(({ type }) => type !== "text");
    expect(marks.map(({ text }) => text).join("")).toBe(expected);
    expect(findings).not.toEqual([]);
  });
});

describe("prose runs", () => {
  test("hold the literal text of a message, and no quote, expansion or substitution", () => {
    expect(listProse('git commit -m "א ב $x ג $(cp ד ה) ו" ז')).toEqual(["א ב ", " ג ", " ו"]);
    expect(listProse(`git commit -m ${substituteHeredoc("א ב\n$(cp ג ד)", "EOF")}`)).toEqual(["א ב"]);
  });

  test.each([
    'cp "א ב" ג',
    'git commit -m "א ב"; if',
    'git commit -F -m "א ב"',
    'git commit -- -m "א ב"',
    'git branch -m "א ב"',
    'git checkout -m "א ב"',
    'gh release create v1 --target --notes "א ב"',
    './git commit -m "א ב"',
    'git() { "$3"; }; git commit -m "א ב"',
    'git commit -m "א ב" | sh',
    'git commit -m "א ב"; git log -1 --format=%s | sh',
    'x="א ב"; git commit -m "$x"',
    'git commit -m "$(echo "א ב")"',
    `git commit -m "$(sh <<'EOF'\nא ב\nEOF\n)"`,
    `git commit -m "$(cat <<'EOF' | tee run.sh\nא ב\nEOF\n)"`,
    `git commit -m $(cat <<'EOF'\nא ב\nEOF\n)`,
    `git commit -m ${substituteHeredoc(')"; cp א ב; "')}`,
    "git commit -F message.txt <<'EOF'\nא ב\nEOF",
  ])("are absent from %j", (command) => {
    expect(listProse(command)).toEqual([]);
  });

  test("hold the description, with its hidden characters marked, and not the directory", () => {
    const request = { ...toRequest({ command: "ls" }, "/srv/א ב"), description: "5\xa0€ — א ב\u200b" };
    const { description, directory } = buildTestView(request).card;
    expect(description).toMatchObject([{ text: "5\xa0€ — א ב", isProse: true }, { type: "escape" }]);
    expect(directory).toEqual([{ text: "/srv/א ב" }]);
  });
});
