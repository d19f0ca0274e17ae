import { unicodeReadableName } from "unicode-name";
import type { Plugin } from "vite";

const ID = "virtual:unicode-names";
const TABLE_ID = "virtual:name-table";
/** Named by rule rather than one by one, or not named at all. */
const NAMELESS = /[\p{Cn}\p{Co}\p{Cs}\p{Ideographic}\uac00-\ud7a3]/u;

/**
 * Bundles the names as one string: the package that they come from takes longer to load than Node does to start.
 * In `lazyEnvironments`, the string is in a file that is loaded on first use.
 */
export function createUnicodeNamesPlugin(lazyEnvironments: string[] = []): Plugin {
  let tableLiteral: string | undefined;
  return {
    name: "unicode-names",
    resolveId: (id) => (id === ID || id === TABLE_ID ? `\0${id}` : undefined),
    load(id) {
      if (id === `\0${ID}` && lazyEnvironments.includes(this.environment.name))
        return `export default () => require("${TABLE_ID}").default();`;
      const hasTable = id === `\0${ID}` || id === `\0${TABLE_ID}`;
      return hasTable ? `export default () => ${(tableLiteral ??= JSON.stringify(listNames()))};` : undefined;
    },
  };
}

function listNames(): string {
  let names = "\n";
  for (let codePoint = 0; codePoint <= 0xe01ef; codePoint++) {
    const character = String.fromCodePoint(codePoint);
    if (NAMELESS.test(character) && !/[\u{16fe4}]/u.test(character)) continue;
    const name = unicodeReadableName(character);
    if (name && !name.startsWith("<")) names += `${codePoint.toString(16)};${name}\n`;
  }
  return names;
}
