export const BYTE_ORDER_MARK = "\ufeff";

/** `none` is a text without a line break. */
export type LineEnding = "LF" | "CRLF" | "mixed" | "none";

export function detectLineEnding(text: string): LineEnding {
  const hasLf = /(?<!\r)\n/.test(text);
  if (text.includes("\r\n")) return hasLf ? "mixed" : "CRLF";
  return hasLf ? "LF" : "none";
}

export function convertToCrlf(text: string): string {
  return text.replaceAll(/\r?\n/g, "\r\n");
}
