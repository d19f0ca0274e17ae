import { formatCount } from "../../text/counts.ts";
import { EXIT_USAGE } from "../exit.ts";
import { writeOutput } from "../output.ts";
import type { ScanFinding } from "./findings.ts";

const EXIT_FINDINGS = 1;
/** A terminal's progress line is redrawn in place; a log gets a new line at each interval. */
const PROGRESS_MS = { terminal: 500, log: 5000 };

/** Findings go to standard output as they are found, and all else to standard error. */
export class ScanReport {
  readonly #json: boolean;
  readonly #skipped: { path: string; cause: string }[] = [];
  readonly #errors: { path: string; cause: string }[] = [];
  #fileCount = 0;
  #findingCount = 0;
  #lastProgressTime = performance.now();
  #progressShown = false;

  constructor(json: boolean) {
    this.#json = json;
  }

  addFinding(path: string, finding: ScanFinding): void {
    const { line, column, codePoint, name, code, message, text } = finding;
    this.#clearProgress();
    // Set at once, so that the status is right even if the reader stops early.
    process.exitCode = EXIT_FINDINGS;
    if (this.#json)
      writeOutput(
        `${this.#findingCount > 0 ? "," : '{"findings":['}\n${JSON.stringify({ path, ...finding })}`,
      );
    else
      writeOutput(
        `${path}:${line}:${column}: ${codePoint} ${name} (${code === "smuggled-text" ? message : code}): ${text}\n`,
      );
    this.#findingCount++;
  }

  addSkipped(path: string, cause: string): void {
    this.#skipped.push({ path, cause });
    this.#printStatusLine(`${path}: skipped: ${cause}`);
  }

  addError(path: string, cause: string): void {
    this.#errors.push({ path, cause });
    this.#printStatusLine(`${path}: cannot be read: ${cause}`);
  }

  countFile(): void {
    this.#fileCount++;
    const { isTTY } = process.stderr;
    if (performance.now() - this.#lastProgressTime < PROGRESS_MS[isTTY ? "terminal" : "log"]) return;
    this.#lastProgressTime = performance.now();
    this.#progressShown = isTTY;
    process.stderr.write(`Scanning: ${this.#formatCounts()}${isTTY ? "\r" : "\n"}`);
  }

  /** Returns the exit status. */
  printSummary(): number {
    if (this.#json) {
      const rest = JSON.stringify({ files: this.#fileCount, skipped: this.#skipped, errors: this.#errors });
      writeOutput(`${this.#findingCount > 0 ? "\n" : '{"findings":['}],${rest.slice(1)}\n`);
    }
    if (process.stderr.isTTY) this.#printStatusLine(`Scanned ${this.#formatCounts()}.`);
    return this.#errors.length > 0 ? EXIT_USAGE : this.#findingCount > 0 ? EXIT_FINDINGS : 0;
  }

  #formatCounts(): string {
    return `${formatCount(this.#fileCount, "file")}, ${formatCount(this.#findingCount, "finding")}`;
  }

  #printStatusLine(line: string): void {
    this.#clearProgress();
    process.stderr.write(`${line}\n`);
  }

  #clearProgress(): void {
    if (this.#progressShown) process.stderr.clearLine(0);
    this.#progressShown = false;
  }
}
