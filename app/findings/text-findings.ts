import type { FindingDefinitions } from "./definition.ts";

/** Where a text does not look like what it is. `{subject}` lists the code points. */
export const TEXT_FINDINGS = {
  "bidi-control": {
    code: "bidi-control",
    message: "A direction control ({subject}) makes the text read in another order than it runs.",
  },
  "smuggled-text": { code: "smuggled-text", message: "Invisible tag characters spell out: {detail}" },
  "terminal-escape": {
    code: "terminal-escape",
    message: "A terminal escape sequence can erase or rewrite what a terminal shows.",
  },
  "control-character": {
    code: "control-character",
    message: "Holds {count} control character{s} ({subject}).",
  },
  "invisible-character": {
    code: "invisible-character",
    message: "Holds {count} invisible character{s} ({subject}).",
  },
  "invalid-utf8": { code: "invalid-utf8", message: "Holds {count} byte{s} of invalid UTF-8." },
  "stacked-marks": {
    code: "stacked-marks",
    message: "Combining marks are stacked high enough to paint over other text.",
  },
  joiner: {
    code: "joiner",
    message: "An emoji or a word uses a joiner or selector ({subject}), as is normal.",
  },
  crlf: { code: "crlf", message: "Lines end in CR LF, as on Windows." },
  "byte-order-mark": { code: "byte-order-mark", message: "The text begins with a byte order mark." },
  folded: { code: "folded", message: "A run of whitespace is shown folded." },
  padding: { code: "padding", message: "A long run of whitespace would push what follows out of sight." },
  "split-padding": {
    code: "split-padding",
    message: "Whitespace cut into pieces would push what follows out of sight.",
  },
  "mixed-script": {
    code: "mixed-script",
    message: "A word mixes alphabets, with letters that pass for others ({subject}).",
  },
  "lookalike-name": {
    code: "lookalike-name",
    message: "A program or host name has letters that are not ASCII ({subject}).{detail}",
  },
  "lookalike-syntax": {
    code: "lookalike-syntax",
    message: "A character looks like shell syntax but is not ({subject}).",
  },
  "lookalike-punctuation": {
    code: "lookalike-punctuation",
    message: "The text has typographic spaces or punctuation ({subject}).",
  },
  "typed-marker": { code: "typed-marker", message: "The text imitates one of Plainsight’s own markers." },
} as const satisfies FindingDefinitions;
