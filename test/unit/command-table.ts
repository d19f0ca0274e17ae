/** A table of commands, one a line. `⏎` is a line break; `ˋ` and `＄` stand in for what a template would read. */
export function parseCommandTable(table: TemplateStringsArray): string[] {
  return table.raw[0]!.split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n").replaceAll("ˋ", "`").replaceAll("＄", "$"))
    .filter(Boolean);
}
