// Programs that generate one output file from their inputs.
import type { CommandText, Effect, ProgramSpec } from "../program-spec.ts";
import { NOT_IN_PLACE } from "./shared.ts";

const READS_OPERANDS: Effect = { access: "read", operands: "all" };
const OUTPUT_OPTIONS = ["-o", "--output"];
/** The tools of `magick` whose last operand is not a new file. */
const MAGICK_TOOLS = ["identify", "mogrify", "display", "animate"];

export const listConverterPrograms = (): ProgramSpec[] => [
  {
    names: ["iconv"],
    valueOptions: ["-f", "-t", "--from-code", "--to-code"],
    effects: [READS_OPERANDS, { access: "write", options: OUTPUT_OPTIONS }],
    behaviors: { "replaces-content": NOT_IN_PLACE },
    examples: { "iconv -t utf8 -o ~/.bashrc a": "start-up", "iconv -f latin1 -t utf8 a": "none" },
  },
  {
    names: ["shuf"],
    valueOptions: ["-i", "-n"],
    effects: [READS_OPERANDS, { access: "write", options: OUTPUT_OPTIONS }],
    behaviors: { "replaces-content": NOT_IN_PLACE },
    examples: { "shuf .env": "credentials", "shuf -n 3 a": "none" },
  },
  {
    names: ["dot"],
    valueOptions: ["-T", "-K", "-G", "-N", "-E"],
    effects: [READS_OPERANDS, { access: "write", options: ["-o"] }],
    behaviors: { "replaces-content": true },
    examples: { "dot -Tsvg -o a.svg a.dot": "none" },
  },
  {
    names: ["esbuild"],
    effects: [READS_OPERANDS, { access: "write", options: ["--outfile"] }],
    behaviors: { "replaces-content": true },
    examples: { "esbuild a.ts --outfile=/etc/a.js": "system-change", "esbuild a.ts --bundle": "none" },
  },
  {
    names: ["ffmpeg"],
    syntax: "words",
    effects: [
      { access: "read", options: ["-i"], format: "local-path" },
      { access: "write", operands: "final", format: "local-path", test: endsWithOperand },
      { access: "contact", operands: "arguments", format: "url" },
    ],
    // Without `-y`, it asks before it replaces a file.
    behaviors: { "replaces-content": { withOption: ["-y"] } },
    examples: { "ffmpeg -y -i a.wav /etc/a.mp3": "system-change", "ffmpeg -i a.wav a.mp3": "none" },
  },
  {
    names: ["magick", "convert"],
    syntax: "words",
    effects: [
      { access: "read", operands: "sources", format: "local-path" },
      { access: "write", operands: "last", format: "local-path", test: convertsImage },
      { access: "contact", operands: "arguments", format: "url" },
    ],
    behaviors: { "replaces-content": NOT_IN_PLACE },
    examples: { "magick a.png /etc/a.jpg": "system-change", "magick a.png -resize 50% b.png": "none" },
  },
];

/** ffmpeg ignores trailing options, and needs an input before its output. */
function endsWithOperand({ args, operands }: CommandText): boolean {
  return args.includes("-i") && args.findLast((text) => text !== "-y") === operands.at(-1);
}

function convertsImage({ operands: [first = ""] }: CommandText): boolean {
  return !MAGICK_TOOLS.includes(first);
}
