/**
 * The source text of a JSON number that a double cannot reproduce, such as `1e400` or a 19-digit integer.
 * It extends `String` because that survives `structuredClone`, and no JSON value parses to a boxed string.
 */
export class NumberLiteral extends String {
  toJSON(): unknown {
    return (JSON as JSON & { rawJSON: (text: string) => unknown }).rawJSON(this.valueOf());
  }
}

export function isNumberLiteral(value: unknown): value is NumberLiteral {
  return value instanceof String;
}
