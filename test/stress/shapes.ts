const createRepeater = (unit: string) => (size: number) =>
  unit.repeat(Math.ceil(size / Buffer.byteLength(unit)));
const createNester = (open: string, close: string) => (size: number) => {
  const depth = Math.floor(size / (open.length + close.length));
  return `echo ${open.repeat(depth)}x${close.repeat(depth)}`;
};

/** Generators of inputs of about `size` bytes that are designed to expose superlinear growth. */
export const SHAPES: Record<string, (size: number) => string> = {
  ordinary: createRepeater('grep -rn "handler" src | sort | head -20\n'),
  "secret prefixes": createRepeater("ghp_sk-AKIAeyJ"),
  "jwt heads": createRepeater("eyJaaaaaaaa."),
  "secret names": createRepeater("TOKEN="),
  "secret assignments": createRepeater("API_KEY=abc123def456 "),
  "password flags": createRepeater("curl -u a:b "),
  "connection settings": createRepeater("host=a password="),
  "secret names before operators": createRepeater('token || (token, "'),
  "names after a setter": (size) => `tool set ${createRepeater("API_KEY $a ")(size)}`,
  "credential file edits": createRepeater("sed -i s/a/$b/ .env;"),
  "one long edit script": (size) => `sed -i '${createRepeater('s/token"s|')(size)}' .env`,
  "url heads": createRepeater("https://a:"),
  "unclosed quote": (size) => `echo "${createRepeater("a $b ")(size)}`,
  "many quotes": createRepeater(`'"`),
  "key markers": createRepeater("-----BEGIN PRIVATE KEY-----\nQUJDREVGR0hJSktMTU5PUA==\n"),
  "unclosed heredocs": createRepeater("cat <<A\n"),
  "nested substitutions": createNester("$(", ")"),
  "nested braces": createNester("${a:-", "}"),
  "nested arithmetic": createNester("$((", "))"),
  "open brackets": createRepeater("("),
  wrappers: createRepeater("sudo env "),
  "one pipeline": createRepeater("cat | "),
  variables: createRepeater("a=$a$a; $a; "),
  "a chain of eval": createRepeater("eval "),
  "one long value used often": (size) =>
    `a=${createRepeater("a")(size / 2)};${createRepeater("python -c $a;")(size / 2)}`,
  "many options and operands": (size) =>
    `rm ${createRepeater("-f ")(size / 2)}${createRepeater("a ")(size / 2)}`,
  "inline Python": (size) => `python3 <<'EOF'\n${createRepeater("x = os.path.join(x, 'a')\n")(size)}EOF`,
  "broken Python": (size) => `python3 <<'EOF'\n${createRepeater('password="')(size)}\nEOF`,
  "inline JavaScript": (size) => `node <<'EOF'\n${createRepeater("x = path.join(x, `a${x}`);\n")(size)}EOF`,
  "inline SQL": (size) => `psql <<'EOF'\n${createRepeater("DELETE FROM a WHERE (b = ';');\n")(size)}EOF`,
  "inline PowerShell": (size) => `pwsh -Command '${createRepeater("$a = Get-Item ($a + $a); ")(size)}'`,
  "inline cmd": (size) => `cmd /c '${createRepeater("set a=%a%%a% & ")(size)}'`,
  "commit message prose": (size) => `git commit -m "${createRepeater("א — “b” ")(size)}"`,
  "alternating hidden characters": createRepeater("\u200b\u202e"),
  "hidden between letters": createRepeater("a\u200b"),
  "stacked marks": createRepeater("\u0301\u0302"),
  "joined emoji": createRepeater("👩\u200d"),
  "mixed scripts": createRepeater("a\u0430 "),
  "right to left": createRepeater("א>"),
  "short padding": createRepeater(`${" ".repeat(20)}.`),
  "blank lines": createRepeater("\n\n\nx"),
  spaces: (size) => `a${createRepeater(" ")(size)}b`,
};

/** A request, and the files of its working directory. */
export interface RequestShape {
  subject: object;
  files?: Record<string, string>;
}

/** Returns about `size` bytes of the results of `createItem`, which are distinct. */
function joinItems(size: number, createItem: (index: number) => string) {
  let text = "";
  for (let index = 0; text.length < size; index++) text += createItem(index);
  return text;
}

const repeat = (unit: string, size: number) => createRepeater(unit)(size);
const runTask = (text: string, files) => ({ subject: { kind: "shell", text }, files });
const runMake = (content: string) => runTask("make", { Makefile: content });
const runJust = (content: string) => runTask("just", { justfile: content });
const runNpm = (scripts: string) =>
  runTask("npm run a0", { "package.json": `{"scripts": {${scripts}"z": ""}}` });
const editFile = (content: string, ...changes: object[]) => ({
  subject: { kind: "edit", changes: changes.map((change) => ({ path: "a.txt", ...change })) },
  files: { "a.txt": content },
});
const showPlan = (text: string) => ({ subject: { kind: "plan", text } });
const askQuestion = (text: string, options: object[] = []) => ({
  subject: { kind: "question", questions: [{ text, options, isMultiple: false, allowsText: true }] },
});
const listLines = (size: number) => joinItems(size, (index) => `line ${index}\n`);

/** The same, for the parsers that read an edit, a task file or Markdown. */
export const REQUEST_SHAPES: Record<string, (size: number) => RequestShape> = {
  "diff: every line changed": (size) =>
    editFile(listLines(size), { action: "write", content: listLines(size).replaceAll("line", "item") }),
  "diff: lines reversed": (size) =>
    editFile(listLines(size), { action: "write", content: listLines(size).split("\n").reverse().join("\n") }),
  "diff: one long line": (size) =>
    editFile(repeat("a b ", size), { action: "write", content: repeat("b a c ", size) }),
  "diff: blank lines": (size) =>
    editFile(repeat("\n", size / 4), { action: "write", content: repeat(" \n", size / 2) }),
  "diff: many secrets": (size) =>
    editFile("", { action: "write", content: joinItems(size, (index) => `password=value${index}\n`) }),
  "diff: replace all": (size) =>
    editFile(repeat("a b\n", size), { action: "replace", before: "a", after: "c", replaceAll: true }),
  "patch: many unified hunks": (size) =>
    editFile(listLines(size), {
      action: "patch",
      isUnified: true,
      lines: joinItems(size, (index) => `@@ -1 +1 @@\n-line ${index}\n+item\n`).trimEnd(),
    }),
  "patch: unified near matches": (size) =>
    editFile(repeat("a\n", size / 2), {
      action: "patch",
      isUnified: true,
      lines: `@@ -1 +1 @@\n${repeat(" a\n", size / 4)}-b`,
    }),
  "patch: many Codex hunks": (size) =>
    editFile(listLines(size), {
      action: "patch",
      lines: joinItems(size, (index) => `@@\n-line ${index} \n+item\n`).trimEnd(),
    }),
  "patch: Codex near matches": (size) =>
    editFile(repeat("a\n", size / 2), { action: "patch", lines: `@@\n${repeat(" a\n", size / 4)}-b` }),
  "make: many targets": (size) =>
    runMake(joinItems(size, (index) => `a${index}: a${index + 1}\n\techo ${index}\n`)),
  "make: many prerequisites": (size) =>
    runMake(
      `all: ${joinItems(size / 2, (index) => `a${index} `)}\n.PHONY: ${joinItems(size / 2, (index) => `a${index} `)}\n`,
    ),
  "make: many pattern rules": (size) =>
    runMake(
      `all: ${joinItems(size / 2, (index) => `a${index} `)}\n${joinItems(size / 2, (index) => `%.b${index}:\n`)}`,
    ),
  "make: one target in many rules": (size) => runMake(joinItems(size, (index) => `all:: a${index}\n`)),
  "make: many targets in one rule": (size) =>
    runMake(
      `all ${joinItems(size / 2, (index) => `a${index} `)}: ${joinItems(size / 2, (index) => `a${index} `)}\n`,
    ),
  "make: one target with many recipes": (size) =>
    runMake(joinItems(size, (index) => `export A${index}\nall:: a${index}\n\techo $^\n`)),
  "make: filter patterns": (size) =>
    runMake(
      `all:\n\techo $(filter ${joinItems(size / 2, (index) => `%${index} `)},${repeat("b ", size / 2)})\n`,
    ),
  "make: nested conditionals": (size) => runMake(`all:\n\techo\n${repeat("ifndef A\n", size)}`),
  "make: appends": (size) => runMake(`${repeat("A += a\n", size)}all:\n\techo $(A)\n`),
  "make: unclosed references": (size) => runMake(`${repeat("$(", size)}\nall:\n\techo\n`),
  "make: adjacent references": (size) => runMake(`${repeat("$(a)", size)}\nall:\n\techo\n`),
  "make: continued lines": (size) => runMake(`all:\n${repeat("\techo \\\n", size)}\n`),
  "make: spaces": (size) => runMake(`a${repeat(" ", size)}b\n${repeat("export ", size)}\nall:\n\techo\n`),
  "make: filter": (size) =>
    runMake(`all:\n\techo $(filter ${repeat("a ", size / 2)},${repeat("b ", size / 2)})\n`),
  "make: prefix": (size) =>
    runMake(`A := $(addprefix ${repeat("a", size / 2)},${repeat("b ", size / 2)})\nall:\n\techo\n`),
  "make: loop": (size) =>
    runMake(`A := $(foreach a,${repeat("b ", size / 2)},${repeat("a", size / 2)})\nall:\n\techo\n`),
  "make: substitution reference": (size) =>
    runMake(`A := $(${repeat("a:", size)})\nB := $(basename ${repeat(".a", size)}/)\nall:\n\techo\n`),
  "make: repeated includes": (size) => runMake(`${repeat("-include a\n", size)}all:\n\techo\n`),
  "just: many recipes": (size) =>
    runJust(joinItems(size, (index) => `a${index}: a${index + 1}\n  echo ${index}\n`)),
  "just: many dependencies": (size) =>
    runJust(`all: ${repeat("a0 ", size / 2)}\n${joinItems(size / 2, (index) => `a${index}:\n`)}`),
  "just: many parameters": (size) => runJust(`all ${joinItems(size, (index) => `a${index}='' `)}:\n  echo\n`),
  "just: long expression": (size) => runJust(`a := ${repeat("'' + ", size)}''\nall:\n  echo {{a}}\n`),
  "just: nested calls": (size) => runJust(`a := ${repeat("f(", size)}\nall:\n  echo {{a}}\n`),
  "just: long attribute": (size) => runJust(`[a(${repeat("'',", size)})]\nall:\n  echo\n`),
  "just: unclosed strings": (size) => runJust(`all:\n  echo\na := "${repeat('\\"', size)}\n`),
  "just: unclosed interpolations": (size) => runJust(`all:\n  echo ${repeat("{{ a", size)}\n`),
  "npm: a chain of scripts": (size) =>
    runNpm(joinItems(size, (index) => `"a${index}": "npm run a${index + 1}",\n`)),
  "npm: many calls": (size) =>
    runNpm(
      `"a0": "${repeat("npm run b; ", size / 10)}", "b": "ls", ${joinItems(size, (index) => `"c${index}": "ls",`)}`,
    ),
  "npm: a pattern of scripts": (size) =>
    runNpm(`"a0": "run-s b*", ${joinItems(size, (index) => `"b${index}": "ls",`)}`),
  "npm: nested JSON": (size) => runNpm(`"a0": "ls", "b": ${repeat("[", size / 2)}${repeat("]", size / 2)},`),
  "plan: ordinary": (size) =>
    showPlan(repeat("# Step\n\n- Edit `a.ts` and **test** it\n\n```sh\nls\n```\n", size)),
  "plan: backticks": (size) => showPlan(repeat("`a``b```", size)),
  "plan: a long fence": (size) => showPlan(`${repeat("`", size)}a\``),
  "plan: unclosed bold": (size) => showPlan(repeat("**a* ", size)),
  "plan: typography": (size) => showPlan(repeat("“a” — `b\u00a0c` ", size)),
  "plan: password sentences": (size) => showPlan(repeat("password for a password is ", size)),
  "plan: command mentions": (size) => showPlan(repeat("Run sqlplus a/b@c or net use conn userid=\n", size)),
  "question: long text": (size) => askQuestion(repeat("> Which `a`?\n", size)),
  "question: many options": (size) =>
    askQuestion(
      "Which?",
      Array.from({ length: size / 100 }, (_item, index) => ({
        label: `a${index}`,
        description: repeat("b ", 90),
      })),
    ),
};
