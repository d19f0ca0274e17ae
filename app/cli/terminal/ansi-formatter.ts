import type { WriteStream } from "node:tty";
import { styleText } from "node:util";
import type { FormattedFinding } from "../../display/format-finding.ts";
import type { DisplaySegment } from "../../display/replacements.ts";
import { RIGHT_TO_LEFT_PATTERN } from "../../text/right-to-left.ts";

type Style = Parameters<typeof styleText>[0];

const STYLES: Record<Exclude<DisplaySegment["type"], "text"> | FormattedFinding["severity"], Style> = {
  escape: "inverse",
  gap: "inverse",
  secret: "cyan",
  lookalike: ["underline", "yellow"],
  note: "dim",
  caution: "yellow",
  danger: ["bold", "red"],
};

/** ECMA-48's bidirectional support mode. With it off, a terminal that would reorder text draws it in byte order. */
const DISABLE_BIDI = "\x1b[8l";
const ENABLE_BIDI = "\x1b[8h";

/** Formats display text for a terminal, so that a real escape looks different from the same characters typed. */
export class AnsiFormatter {
  readonly #hasColors: boolean;

  constructor(terminal: WriteStream) {
    this.#hasColors = terminal.hasColors();
  }

  applyStyle(style: Style, text: string): string {
    return this.#hasColors ? styleText(style, text, { validateStream: false }) : text;
  }

  formatSegments(parts: Iterable<Pick<DisplaySegment, "type" | "text">>): string {
    let output = "";
    for (const { type, text } of parts)
      output += type === "text" ? text : this.applyStyle(STYLES[type], text);
    // A terminal fixes a line's mode as it starts, so the mode goes back only once the last line has ended.
    return RIGHT_TO_LEFT_PATTERN.test(output) ? `${DISABLE_BIDI}${output}\n${ENABLE_BIDI}` : output;
  }

  formatFindings(findings: readonly Pick<FormattedFinding, "severity" | "message">[]): string {
    return findings
      .map(({ severity, message }) => `${this.applyStyle(STYLES[severity], severity)}: ${message}\n`)
      .join("");
  }
}
