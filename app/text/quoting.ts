/** One word for a POSIX shell, quoted only if it has to be. */
export function quoteShellWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** PowerShell also takes typographic single quotes for quotes. */
export function quotePowerShellWord(word: string): string {
  return `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}

/** Splits `text` at whitespace outside paired quotes, and removes those quotes. */
export function splitQuotedWords(text: string): string[] {
  return Array.from(text.matchAll(/(?:"[^"]*"|'[^']*'|\S)+/g), ([word]) =>
    word.replaceAll(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
}
