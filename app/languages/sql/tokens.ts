export interface SqlToken {
  /** A `directive` is a client's own command, such as `\!` or `.shell`, up to the end of its line. */
  kind: "word" | "string" | "identifier" | "comment" | "symbol" | "directive";
  /** In upper case for a word. */
  text: string;
  from: number;
  to: number;
  /** The length of a string's opening delimiter. */
  quoteLength: number;
}

/** MySQL reads `\'` as a quote inside a string, `#` as a comment, and a comment that begins with `!` as code. */
export type SqlDialect = "standard" | "mysql";

const WORD = /[\w@\u0080-\uffff][\w$\u0080-\uffff]*/y;
const DOLLAR_QUOTE = /\$(?:[a-z_]\w{0,62})?\$/iy;
const DIRECTIVE = /\\(?:!|[oiw]\s)[^\n]*|(?<=^|\n)\.[a-z]+[^\n]*/y;

function matchAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0];
}

/** Splits `text` into tokens. `errorOffset` is where an unterminated string or comment begins. */
export function tokenizeSql(text: string, dialect: SqlDialect): { tokens: SqlToken[]; errorOffset?: number } {
  const tokens: SqlToken[] = [];
  const isMysql = dialect === "mysql";
  for (let from = 0; from < text.length;) {
    const character = text[from]!;
    const pair = text.slice(from, from + 2);
    let kind: SqlToken["kind"] | undefined = "symbol";
    let to = from + 1;
    let quoteLength = 1;
    let match: string | undefined;
    if (/\s/.test(character)) kind = undefined;
    else if (isMysql && (match = matchAt(/\/\*M?!\d*/y, text, from)))
      [kind, to] = [undefined, from + match.length];
    else if ((match = matchAt(isMysql ? /(?:#|--(?=\s))[^\n]*/y : /--[^\r\n]*/y, text, from)))
      [kind, to] = ["comment", from + match.length];
    else if (pair === "/*") [kind, to] = ["comment", findEnd(text, "*/", from + 2)];
    else if (/['"`]/.test(character)) {
      const hasEscapes = isMysql || (tokens.at(-1)?.text === "E" && tokens.at(-1)!.to === from);
      [kind, to] = [character === "'" ? "string" : "identifier", findClosingQuote(text, from, hasEscapes)];
    } else if ((match = matchAt(DOLLAR_QUOTE, text, from))) {
      [kind, to] = ["string", findEnd(text, match, from + match.length)];
      quoteLength = match.length;
    } else if ((match = matchAt(DIRECTIVE, text, from))) [kind, to] = ["directive", from + match.length];
    else if ((match = matchAt(WORD, text, from))) [kind, to] = ["word", from + match.length];
    if (to < 0) return { tokens, errorOffset: from };
    if (kind)
      tokens.push({
        kind,
        text: kind === "word" ? match!.toUpperCase() : kind === "symbol" ? character : "",
        from,
        to,
        quoteLength,
      });
    from = to;
  }
  return { tokens };
}

function findEnd(text: string, delimiter: string, offset: number): number {
  const index = text.indexOf(delimiter, offset);
  return index < 0 ? -1 : index + delimiter.length;
}

function findClosingQuote(text: string, from: number, hasEscapes: boolean): number {
  for (let index = from + 1; index < text.length; index++) {
    if (hasEscapes && text[index] === "\\") index++;
    else if (text[index] === text[from] && text[++index] !== text[from]) return index;
  }
  return -1;
}
