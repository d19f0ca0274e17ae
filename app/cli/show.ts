import { readCommand } from "./input.ts";
import { ensureTrailingNewline, isTerminalOutput, writeOnlyOutput } from "./output.ts";

export interface ShowOptions {
  json?: boolean;
  language?: string;
}

export async function runShowCommand(
  argument: string | undefined,
  { json, language }: ShowOptions,
): Promise<void> {
  const command = await readCommand(argument);
  if (!json) return printDisplay(command, language);
  const { inspect } = await import("../inspect/inspect.ts");
  writeOnlyOutput(`${JSON.stringify(inspect(command, { language }), null, isTerminalOutput() ? 2 : 0)}\n`);
}

/** Prints the display text, with colors and findings if standard output is a terminal. */
export async function printDisplay(command: Uint8Array, language: string | undefined): Promise<void> {
  if (!isTerminalOutput() && language === undefined) {
    // Each step loads more code, and is needed by fewer commands.
    const { redactWithoutParser } = await import("../inspect/unparsed-display.ts");
    const text =
      redactWithoutParser(command) ??
      (await import("../inspect/shell-only-display.ts")).redactWithoutReaders(command) ??
      (await import("../inspect/flat.ts")).redactApprovalDisplay(command);
    return writeOnlyOutput(ensureTrailingNewline(text));
  }
  const { inspect } = await import("../inspect/inspect.ts");
  const { AnsiFormatter } = await import("./terminal/ansi-formatter.ts");
  const inspection = inspect(command, { language });
  if (!isTerminalOutput()) return writeOnlyOutput(ensureTrailingNewline(inspection.text));
  const formatter = new AnsiFormatter(process.stdout);
  writeOnlyOutput(ensureTrailingNewline(formatter.formatSegments(inspection.segments)));
  process.stderr.write(formatter.formatFindings(inspection.findings));
}
