import fc from "fast-check";
import { expect, test } from "vitest";
import { inspect, redactApprovalDisplay, sanitizeCommandForDisplay } from "../../../app/inspect/index.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { getPropertyTestOptions } from "../property-options.ts";

const SECRETS = [
  "API_KEY=",
  "TOKEN='",
  "--password ",
  "curl -u a:",
  "mysql -p",
  "Authorization: Bearer ",
  "https://u:",
  "@h/",
  "?token=",
  `ghp_${"0Demo1".repeat(5)}`,
  "demo0000fake1111",
  "-----BEGIN PRIVATE KEY-----",
  "-----END PRIVATE KEY-----",
  "MIIEvQIBADANBgkqhkiG9w0B",
];
const SYNTAX = [
  " ",
  " ",
  " ",
  "\n",
  ";",
  "|",
  "&&",
  "&",
  "'",
  '"',
  "`",
  "$(",
  ")",
  "(",
  "${",
  "}",
  "$",
  "\\",
  "\\\n",
  "#",
  ">",
  "<",
  "<<E\n",
  "\nE\n",
  "=",
  "$'",
  "sh -c ",
  "eval ",
  "env ",
  "sudo ",
  "xargs ",
  "id",
  "echo ",
  "rm ",
  "./x",
];
const UNUSUAL_CHARACTERS = [
  "\u200b",
  "\u200b".repeat(4),
  "\\u200b",
  "\u202e",
  "\r",
  "\0",
  "\x1b",
  "\t",
  " ".repeat(21),
  "\n\n\n\n",
  "\u00a0",
  "\u0301",
  "\u0301".repeat(5),
  "\u200d",
  "\ufe0f",
  "😀",
  "\u{e0041}",
  "\u043e",
  "שלום",
  "⟨",
  "⟨byte 0xff⟩",
  "\ufffd",
  "\ufeff",
];

const scripts = fc
  .array(fc.constantFrom(...SECRETS, ...SYNTAX, ...SYNTAX), { maxLength: 14 })
  .map((parts) => parts.join(""));
const chunk = fc.oneof(
  {
    weight: 8,
    arbitrary: fc
      .constantFrom(...SECRETS, ...SYNTAX, ...UNUSUAL_CHARACTERS, ...UNUSUAL_CHARACTERS)
      .map((text) => Buffer.from(text)),
  },
  fc.uint8Array({ minLength: 1, maxLength: 3 }),
  fc.string({ unit: "binary", maxLength: 2 }).map((text) => Buffer.from(text)),
);
const inputs = fc.array(chunk, { maxLength: 24, size: "max" }).map((chunks) => Buffer.concat(chunks));
const UNSAFE = /[[\p{C}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]--[\t\n]]/v;

/** The bytes that a segment stands for, from what is shown alone. */
function decodeSegment({ type, text }) {
  if (type !== "escape") return Buffer.from(text);
  const byte = /^⟨byte 0x(..)⟩$/.exec(text);
  if (byte) return Buffer.from(byte[1], "hex");
  const [, hex = "0d", count = 1] = /^⟨?\\(?:r|[xuU]([\da-f]+))(?: ×(\d+)⟩)?$/.exec(text)!;
  return Buffer.from(String.fromCodePoint(parseInt(hex, 16)).repeat(Number(count)));
}

test("the segments account for every input byte, in order", () => {
  fc.assert(
    fc.property(inputs, (input) => {
      const { segments, text } = inspect(input);
      expect([0, ...segments.map(({ end }) => end)]).toEqual([
        ...segments.map(({ start }) => start),
        input.length,
      ]);
      expect(segments.every(({ start, end }) => start < end)).toBe(true);
      expect(segments.map((segment) => segment.text).join("")).toBe(text);
      expect(redactApprovalDisplay(input)).toBe(text);
    }),
    { ...getPropertyTestOptions(2000), examples: [[Buffer.from("${|\0mysql -p😀")]] },
  );
});

test("outside masks and folded whitespace the input can be read back from the segments, so no two inputs share them", () => {
  fc.assert(
    fc.property(inputs, (input) => {
      for (const segment of inspect(input).segments) {
        const bytes = input.subarray(segment.start, segment.end);
        if (segment.type === "gap") expect(bytes.toString()).toMatch(/^[\t\r\n\p{Zs}]+$/u);
        else if (segment.type !== "secret") expect(decodeSegment(segment)).toEqual(bytes);
      }
    }),
    getPropertyTestOptions(2000),
  );
});

test("every program that the parser finds is readable in the masked display", () => {
  fc.assert(
    fc.property(scripts, (script) => {
      const { segments, findings } = inspect(script);
      const masks = segments.filter(({ type }) => type === "secret");
      const mustReveal = findings.some(({ code }) => code === "masked-value-runs");
      for (const { start, end, name } of analyzeBashScript(script).programs) {
        // A name made by a substitution holds a command of its own, whose arguments may be secret.
        if (/[$`]|[<>]\(/.test(name)) continue;
        // So does one that was worked out from such a command. Its mask must then be lifted before Allow.
        const hasSubstitution = /[$`]/.test(script.slice(start, end));
        if (mustReveal && hasSubstitution) continue;
        const innerMasks = masks.filter((mask) => mask.start < end && mask.end > start);
        if (!hasSubstitution) expect(innerMasks).toEqual([]);
        // A substitution that prints nothing may hold a secret. The name must then not depend on the masked text.
        for (const mask of innerMasks) {
          const altered =
            script.slice(0, mask.start) + "z".repeat(mask.end - mask.start) + script.slice(mask.end);
          expect(analyzeBashScript(altered).programs).toContainEqual({ start, end, name });
        }
      }
    }),
    {
      ...getPropertyTestOptions(5000),
      examples: [[`\`echo ghp_${"0Demo1".repeat(5)}\`x`], ["`API_KEY=API_KEY=<<E\n`API_KEY="]],
    },
  );
});

test("a mask never holds a line break, nor anything that the shell takes as syntax", () => {
  fc.assert(
    fc.property(scripts, (script) => {
      const { isParsed, tokens } = analyzeBashScript(script);
      const syntax = tokens.filter(({ role }) => role === "operator" || role === "keyword");
      for (const { type, start, end } of inspect(script).segments) {
        if (type !== "secret") continue;
        expect(script.slice(start, end)).not.toContain("\n");
        if (!isParsed) expect(inspect(script).risk).toBe("danger");
        else expect(syntax.filter((token) => token.start < end && token.end > start)).toEqual([]);
      }
    }),
    getPropertyTestOptions(5000),
  );
});

test("no input throws, and nothing that comes back holds a hidden character", () => {
  const strings = fc
    .array(fc.constantFrom(...SYNTAX, ...UNUSUAL_CHARACTERS, ...SECRETS, "\ud800", "\udc80"))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.oneof(inputs, strings), fc.constantFrom(undefined, "python"), (input, language) => {
      const { text, findings, programs } = inspect(input, { language });
      for (const shown of [text, sanitizeCommandForDisplay(input), ...programs])
        expect(shown).not.toMatch(UNSAFE);
      for (const { message, start, end } of findings) {
        expect(message).not.toMatch(UNSAFE);
        expect(message).not.toContain("\n");
        expect(0 <= start && start <= end && end <= Buffer.byteLength(input)).toBe(true);
      }
    }),
    { ...getPropertyTestOptions(3000), examples: [[Buffer.from("${\t`\u{e0041}"), undefined]] },
  );
});
