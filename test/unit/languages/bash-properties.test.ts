import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { walkCode } from "../../../app/languages/code-readers.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { parseMaskingRegions } from "../../../app/languages/bash/masking-regions.ts";
import type { Span } from "../../../app/text/span.ts";
import { getPropertyTestOptions } from "../property-options.ts";

const RUNS = getPropertyTestOptions(2000);

const FRAGMENTS = [
  "a b=c $a ${a:- ${ } { $( ) ( (( )) $(( <( >( [[ ]] [ ] ` \\` ' \" $' $\" \\ \\\\ \\x41 ; ;; & && | ||",
  "< > << <<- <<< 2>&1 # * ? , ! ~ = EOF if then fi for in do done case esac f() -c -rf é 😀",
].flatMap((list) => list.split(" "));
const PHRASES = [
  "sh -c ",
  "eval ",
  "echo ",
  "env ",
  "xargs ",
  "rm ",
  "cd ",
  "curl ",
  "let ",
  "PS4=",
  "| sh",
  "find -exec ",
];

/** Shell punctuation in any order, mostly malformed. */
const noise = fc
  .array(fc.constantFrom(...FRAGMENTS, ...PHRASES, " ", " ", " ", "\n", "\t", "\r", "\\\n", "\0", "\ud800"), {
    maxLength: 30,
    size: "max",
  })
  .map((parts) => parts.join(""));

/** Valid scripts whose data is only letters, digits, blanks and dashes, so that all else in them is syntax. */
const { script } = fc.letrec<{ word: string; command: string; script: string }>((tie) => {
  const data = fc.stringMatching(/^z[a-z\d]{0,4}$/);
  const fill = (inner: fc.Arbitrary<string>, ...forms: string[]) =>
    fc
      .tuple(fc.constantFrom(...forms), inner, data)
      .map(([form, text, other]) => form.replaceAll("%", other).replace("_", () => text));
  const singleQuote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
  const doubleQuote = (text: string): string => `"${text.replaceAll(/[$`"\\]/g, "\\$&")}"`;
  const quoted = fc
    .tuple(fc.constantFrom(singleQuote, doubleQuote), tie("script"))
    .map(([quote, text]) => quote(text));
  const depth = { maxDepth: 3, depthIdentifier: "script" };
  return {
    word: fc.oneof(
      depth,
      fill(data, "_", "'_ %'", '"_\n%"', "_\\\n%", "_\\ %", '"_$%"', "${%:-_}", "$'_\\n'", "`_`"),
      fill(tie("script"), "$( _\n)", '"%$( _\n)"', "<( _\n)"),
    ),
    command: fc.oneof(
      depth,
      fill(tie("word"), "% _", "%=_ %", "% _ >%", "% <<<_", "% _* {%,%}", "export %=_"),
      fill(quoted, "sh -c _", "eval _", "sudo env bash -lc _", "ssh % _", "echo _ | sh"),
      fill(tie("script"), "( _\n)", "if %; then _\nfi", "{ _\n}", "{ % <<END\n% $%\nEND\n_\n}"),
    ),
    script: fill(tie("command"), "_", "_; %", "% && _", "% | _", "% # %\n_"),
  };
});

const anyText = fc.oneof(noise, script, fc.string({ unit: "binary" }));

function areSpansValid(spans: Span[], text: string, overlap: "may overlap" | "disjoint"): boolean {
  return spans.every(({ start, end }, index) => {
    const previous = spans[index - 1];
    const minimumStart = (overlap === "disjoint" ? previous?.end : previous?.start) ?? 0;
    return minimumStart <= start && start <= end && end <= text.length;
  });
}

describe("for any text", () => {
  test("the analysis does not throw, and its spans are ordered and in range", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const {
          literals,
          unparsedSpans,
          tokens,
          executableSpans,
          names,
          programs,
          writes,
          deletes,
          hosts,
          findings,
        } = analyzeBashScript(text);
        return (
          [literals, unparsedSpans, tokens, executableSpans].every((spans) =>
            areSpansValid(spans, text, "disjoint"),
          ) &&
          [names, programs, writes, deletes, hosts, findings].every((spans) =>
            areSpansValid(spans, text, "may overlap"),
          )
        );
      }),
      RUNS,
    );
  });

  test("what was not parsed has a warning and has no static commands", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const { isParsed, staticCommands, findings } = analyzeBashScript(text);
        return isParsed || (!staticCommands && findings.some(({ severity }) => severity !== "note"));
      }),
      RUNS,
    );
  });

  test("parseMaskingRegions agrees with the full analysis, and no literal holds a line break", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const { literals, names, unparsedSpans } = analyzeBashScript(text);
        expect(parseMaskingRegions(text, walkCode)).toMatchObject({ literals, names, unparsedSpans });
        return literals.every(({ start, end }) => !text.slice(start, end).includes("\n"));
      }),
      RUNS,
    );
  });
});

describe("in a valid script, however deeply nested", () => {
  test("no literal holds an operator, quote, expansion or line break", () => {
    fc.assert(
      fc.property(script, (text) => {
        const { isParsed, literals } = analyzeBashScript(text);
        expect(isParsed).toBe(true);
        // Only the comma of a brace expansion counts as data.
        for (const { start, end } of literals) expect(text.slice(start, end)).toMatch(/^[\w ,-]+$/);
      }),
      RUNS,
    );
  });
});

describe("hostile input at the size limit", () => {
  const fill = (unit: string, bytes = 120_000): string => unit.repeat(bytes / unit.length);
  test.each([
    ["open substitutions", fill("$(")],
    ["nested subshells", `${fill("( ", 80_000)}id${fill(")", 40_000)}`],
    ["unclosed quotes", fill(`"'\``)],
    ["assignments", fill("a=$a$a;")],
    ["pipes", fill("curl a.b|sh|")],
    ["a chain of eval", fill("eval ")],
    ["here-documents", fill("<<a ")],
    ["one long value used many times", `a=${fill("a", 60_000)};${fill("python -c $a;", 60_000)}`],
    ["one long file run many times", `echo ${fill("a ", 60_000)}>f;${fill("sh f;", 60_000)}`],
    ["many options and many operands", `rm ${fill("-f ", 60_000)}${fill("a ", 60_000)}`],
  ])("%s ends with a short list of findings", (_, text) => {
    expect(analyzeBashScript(text).findings.length).toBeLessThan(300);
  });
});
