import type { EffectRecorder } from "../code/effect-recorder.ts";

/** Spaces, line continuations and comments. An unterminated block comment runs to the end. */
const TRIVIA = /(?:[^\S\r\n]|`\r?\n)+|(<#[^]*?(?:#>|$)|#[^\r\n]*)/y;

/** A position in PowerShell source. */
export class Scanner {
  /** The source with typographic dashes and quotes, which PowerShell accepts as syntax, replaced by ASCII. */
  readonly text: string;
  readonly recorder: EffectRecorder;
  offset = 0;
  errorOffset: number | undefined;

  constructor(recorder: EffectRecorder) {
    this.recorder = recorder;
    this.text = recorder.text
      .replaceAll(/[\u2013-\u2015]/g, "-")
      .replaceAll(/[\u2018-\u201b]/g, "'")
      .replaceAll(/[\u201c-\u201e]/g, '"');
  }

  get isAtEnd(): boolean {
    return this.offset >= this.text.length;
  }

  /** Matches the sticky `pattern` at `offset`. */
  peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    return pattern.exec(this.text);
  }

  /** Like `peek`, and advances past the match. */
  consume(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern);
    if (match) this.offset += match[0].length;
    return match;
  }

  skipTrivia(includesLineBreaks = false): void {
    for (;;) {
      const match = this.consume(TRIVIA) ?? (includesLineBreaks ? this.consume(/[\r\n]+/y) : null);
      if (!match) return;
      if (match[1]) this.recorder.recordToken(match.index, this.offset, "comment");
    }
  }

  markError(offset = this.offset): void {
    this.errorOffset ??= offset;
  }
}
