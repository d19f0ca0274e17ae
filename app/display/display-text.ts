declare const sanitized: unique symbol;

/** Sanitized text. Only modules in this directory create it, so raw text cannot be displayed by accident. */
export type DisplayText = string & { readonly [sanitized]: true };

/** Template tag that joins literal `strings` with already sanitized `parts`. */
export function formatDisplayText(
  strings: TemplateStringsArray,
  ...parts: (DisplayText | number)[]
): DisplayText {
  return String.raw({ raw: strings }, ...parts) as DisplayText;
}

/** Brands a string literal. A plain `string`, which could be untrusted, is a type error. */
export function toDisplayText<T extends string>(literal: string extends T ? never : T): DisplayText {
  return literal as string as DisplayText;
}

export function joinDisplayText(
  parts: readonly DisplayText[],
  separator: "" | " " | ", " | " · " | "\n",
): DisplayText {
  return parts.join(separator) as DisplayText;
}
