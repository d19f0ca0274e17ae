/** Replaces `length` characters at `offset` with `text`. */
export interface Splice {
  offset: number;
  length: number;
  text: string;
}

/** A text with an undo log. The log contains only replaced text, and so none of the user's secrets. */
export class TextEditBuffer {
  text: string;
  readonly undo: Splice[] = [];
  readonly eol: string;

  constructor(text: string) {
    this.text = text;
    this.eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  }

  /** Line breaks in `text` become the file's own. */
  replace(start: number, end: number, text = ""): void {
    const added = text.replaceAll("\n", this.eol);
    this.undo.unshift({ offset: start, length: added.length, text: this.text.slice(start, end) });
    this.text = applySplices(this.text, [{ offset: start, length: end - start, text: added }]);
  }

  insert(offset: number, text: string): void {
    this.replace(offset, offset, text);
  }

  getLineStart(offset: number): number {
    const before = this.text.slice(0, offset);
    return (
      Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r"), before.startsWith("\ufeff") ? 0 : -1) + 1
    );
  }

  /** Returns the whitespace before `offset`, if nothing else precedes it on its line. */
  getIndentAt(offset: number): string | undefined {
    const before = this.text.slice(this.getLineStart(offset), offset);
    return /^[ \t]*$/.test(before) ? before : undefined;
  }
}

export function applySplices(original: string, splices: Splice[]): string {
  return splices.reduce(
    (whole, { offset, length, text }) => whole.slice(0, offset) + text + whole.slice(offset + length),
    original,
  );
}
