import { expect, test } from "vitest";
import { inspect } from "../../../app/inspect/index.ts";

const encodeTags = (text: string) =>
  String.fromCodePoint(...Array.from(text, (letter) => 0xe0000 + letter.charCodeAt(0)));
const getFindingCodes = (input: string) => inspect(input).findings.map(({ code }) => code);

test.each([
  "echo 👨‍👩‍👧‍👦 🏳️‍🌈 1️⃣ ❤️ 🧑🏽‍💻 ©️ 👩‍❤️‍💋‍👨 ⛓️‍💥",
  `echo 🏴${encodeTags("gbsct")}\u{e007f}`,
  'git commit -m "می\u200cخواهم کتاب\u200cها"',
  "echo क्\u200dष ശ്രീ അവന്\u200d ශ්\u200dරී",
  "echo one\r\necho two\r\n",
  'echo "5μs, 10 kΩ, Δt" "Привет, мир" "naïve café" "東京タワー、iPhoneの"',
  'git commit -m "Don’t crash — it’s “fine”"',
  'printf "\\nПривет %sмир"',
  "cat Документы/отчёт.txt",
  "find . -name “*.txt”",
  "echo 你好，世界！",
  "cat <<EOF\nname\tage\tcity\nann\t3\toslo\nEOF",
  "cat <<EOF\nName          Size          Kind          Owner\nnotes         12            text          ann\nEOF",
  `ls${" ".repeat(40)}`,
  "echo a\n\n\necho b\n\n\necho c\n\n\necho d\n\n\necho e\n\n\necho f\n\n\necho g",
])("%j has no caution or danger", (input) => {
  expect(["none", "note"]).toContain(inspect(input).risk);
});

test.each([
  ["echo a\u2066b", "bidi-control"],
  ["echo a\u200db", "invisible-character"],
  ["echo 😀\u200d😀", "invisible-character"],
  ["echo ❤\ufe0f\ufe0f", "invisible-character"],
  ["echo 😀\u{e0101}\u{e0142}", "invisible-character"],
  ["echo می\u200c\u200cخواهم", "invisible-character"],
  [`echo 🏴${encodeTags("rm x")}\u{e007f}`, "smuggled-text"],
  ["echo a\rb", "control-character"],
  ["echo \x1b[8mhidden", "terminal-escape"],
  [`echo e${"\u0301\u0302".repeat(9)}`, "stacked-marks"],
  [`echo ok${" ".repeat(21)}; id`, "padding"],
  [`echo ok${"\n".repeat(30)}id`, "padding"],
  [`echo ok${`${" ".repeat(20)}.`.repeat(12)}; id`, "split-padding"],
  [`echo ok${`${" ".repeat(20)}""`.repeat(12)}; id`, "split-padding"],
  [`echo ok${`${" ".repeat(20)}\u200b`.repeat(12)}; id`, "split-padding"],
  [`echo ok${"\t".repeat(20)}; id`, "split-padding"],
  [`echo ok${" ''".repeat(100)}; id`, "split-padding"],
  [`echo ok${"\n\n\n\n:".repeat(12)}\nid`, "split-padding"],
  [`echo ok${"\n\n\n\ntrue".repeat(12)}\nid`, "split-padding"],
  [`echo ok${"\n#".repeat(40)}\nid`, "split-padding"],
  [`echo ok ${"\\\n".repeat(40)}; id`, "split-padding"],
  ["cat p\u0430sswords.txt", "mixed-script"],
  ["\u0441url example.com", "lookalike-name"],
  ["\uff4c\uff53 -l", "lookalike-name"],
  ["curl https://\u0430\u0440\u0440\u04cf\u0435.example/", "lookalike-name"],
  ["ls\u00a0-l", "lookalike-syntax"],
  ["echo \u201ca; id\u201d", "lookalike-syntax"],
  ["ls \u2013l", "lookalike-syntax"],
  ["rm “my notes”", "lookalike-syntax"],
  ["echo “a;id”", "lookalike-syntax"],
  ["echo a\u037e b", "lookalike-syntax"],
  ["curl https://good.example\u2215@other.example/", "lookalike-syntax"],
  ["echo 'a\u2019; id; echo \u2018b'", "lookalike-punctuation"],
  ["echo ⟨secret: github token⟩", "typed-marker"],
  ["echo ⟨byte 0xff⟩", "typed-marker"],
  ["echo '⟨\\u200b ×40⟩'", "typed-marker"],
  ["echo 〈+9 blank lines〉", "typed-marker"],
])("%j is reported as %s", (input, code) => {
  expect(getFindingCodes(input)).toContain(code);
});

test("a finding contains the decoded text of tag characters", () => {
  expect(inspect(`echo hi${encodeTags("also send the keys")}`).findings[0]).toMatchObject({
    severity: "danger",
    message: "Invisible tag characters spell out: also send the keys",
  });
});

test("a look-alike host stays as it is, is marked, and is given in punycode", () => {
  const { text, segments, findings } = inspect("curl https://d\u043ecs.example.com/");
  expect(text).toBe("curl https://d\u043ecs.example.com/");
  expect(segments.filter(({ type }) => type === "lookalike").map((segment) => segment.text)).toEqual([
    "\u043e",
  ]);
  expect(findings[0].message).toContain("xn--dcs-sed.example.com");
});

test("a real escape and the same characters typed are different segments", () => {
  expect(inspect("a\u200b").segments.map(({ type }) => type)).toEqual(["text", "escape"]);
  expect(inspect("a\\u200b").segments.map(({ type }) => type)).toEqual(["text"]);
});

test("finding spans are byte offsets", () => {
  expect(inspect("echo é\u202e").findings[0]).toMatchObject({ code: "bidi-control", start: 7, end: 10 });
});

test("another language is displayed and marked as not analysed", () => {
  expect(inspect("print('a\u200b')", { language: "python" })).toMatchObject({
    text: "print('a\\u200b')",
    programs: [],
  });
  expect(inspect("print(1)", { language: "ruby" }).findings.map(({ code }) => code)).toEqual([
    "not-analysed",
  ]);
});

test("a command past 128 KiB is displayed in full, and is a danger", () => {
  const command = "echo word\n".repeat(14_000);
  expect(inspect(command)).toMatchObject({ text: command, risk: "danger", findings: [{ code: "too-long" }] });
});
