/** Removes the byte order mark of `text`, and replaces each CRLF with LF. */
export function normalizeFileText(text: string): string {
  return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}
