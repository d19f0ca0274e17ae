// The syntax of https://git-scm.com/docs/git-config#_syntax
import { InputError } from "../../text/errors.ts";
import { normalizeFileText } from "../../text/file-text.ts";

/** `name` has its section and key in lower case, as in `branch.Fix.pushremote`. A key alone has the value `true`. */
export type Setting = [name: string, value: string];

const STATEMENT =
  /[ \t\r\n]+|[#;][^\n]*|\[([a-z\d.-]+)(?:[ \t\r]+"((?:[^"\\\n]|\\[^\n])*)")?\]|([a-z][a-z\d-]*)[ \t]*(?:(=)|\n)/iy;
const VALUE_TOKEN = /[ \t\r]+|\\[^]|[^ \t\r\n"#;\\]+|[^]/y;
const ESCAPES: Record<string, string> = {
  "\\\n": "",
  "\\n": "\n",
  "\\t": "\t",
  "\\b": "\b",
  '\\"': '"',
  "\\\\": "\\",
};

/** Throws if git would reject `fileText`. */
export function parseSettings(fileText: string): Setting[] {
  const text = `${normalizeFileText(fileText)}\n\n`;
  const settings: Setting[] = [];
  let prefix = "";
  for (let offset = 0; offset < text.length;) {
    STATEMENT.lastIndex = offset;
    const [statement, section, subsection, key, equalsSign] = STATEMENT.exec(text) ?? [];
    if (!statement) throw new InputError(`Invalid git setting at offset ${offset}`);
    offset += statement.length;
    if (section) prefix = `${section.toLowerCase()}.`;
    if (subsection !== undefined) prefix += `${subsection.replaceAll(/\\(.)/gs, "$1")}.`;
    if (!key) continue;
    const { value, end } = equalsSign ? parseValue(text, offset) : { value: "true", end: offset };
    settings.push([prefix + key.toLowerCase(), value]);
    offset = end;
  }
  return settings;
}

/** Returns undefined unless git accepts `value` as a boolean. */
export function parseBoolean(value: string): boolean | undefined {
  if (/^(?:false|no|off|\s*[-+]?(?:0x)?0+[kmg]?|)$/i.test(value)) return false;
  return /^(?:true|yes|on|\s*[-+]?(?:\d+|0x[\da-f]+)[kmg]?)$/i.test(value) ? true : undefined;
}

function parseValue(text: string, start: number): { value: string; end: number } {
  let value = "";
  let pendingSpace = "";
  let isQuoted = false;
  for (let end = start; ; end = VALUE_TOKEN.lastIndex) {
    VALUE_TOKEN.lastIndex = end;
    const token = VALUE_TOKEN.exec(text)![0];
    if (!isQuoted && /^[\n#;]/.test(token)) return { value, end };
    const content = token === '"' ? "" : token.startsWith("\\") ? ESCAPES[token] : token;
    if (token === "\n" || content === undefined) throw new InputError(`Invalid git value at offset ${start}`);
    if (token === '"') isQuoted = !isQuoted;
    if (!isQuoted && /^[ \t\r]/.test(token)) pendingSpace = value && token;
    else {
      value += pendingSpace + content;
      pendingSpace = "";
    }
  }
}
