import { InputError } from "../../text/errors.ts";
import { PathRules, type RuleFiles } from "./path-rules.ts";

/** `true` for `name`, `false` for `-name`, a string for `name=value`, and undefined for `!name`. */
type AttributeValue = boolean | string | undefined;
type Assignment = [name: string, value: AttributeValue];

export type Attributes = ReadonlyMap<string, AttributeValue>;

/** The attributes that select a conversion of a file's content. */
const CONVERSION_ATTRIBUTE = /^(?:binary|text|crlf|eol|filter|ident|working-tree-encoding)$/;

/**
 * Returns a function that reads the attributes of a path that select conversions, and throws if they are unknown:
 * https://git-scm.com/docs/gitattributes.
 */
export function createAttributeReader(files: RuleFiles): (path: string) => Attributes {
  const rules = new PathRules(files, parseAttributeLine);
  return (path) => {
    const attributes = new Map<string, AttributeValue>();
    for (const assignments of rules.listEffects(path))
      for (const [name, value] of assignments) {
        if (attributes.has(name)) continue;
        attributes.set(name, value);
        if (name === "binary" && value === true && !attributes.has("text")) attributes.set("text", false);
      }
    return attributes;
  };
}

/** Returns the assignments in descending order of precedence. */
function parseAttributeLine(line: string): [pattern: string, assignments: Assignment[]] | undefined {
  const [, quoted, unquoted, rest = ""] = /^[ \t\r]*(?:"((?:[^"\\]|\\.)*)"|([^ \t\r]*))(.*)$/s.exec(line)!;
  const assignments = Array.from(
    rest.matchAll(/(?<![^ \t\r])([-!]?)([^ \t\r=]+)(?:=([^ \t\r]*))?/g),
    ([, sign, name, value]): Assignment => [name!, sign === "!" ? undefined : sign === "" && (value ?? true)],
  ).filter(([name]) => CONVERSION_ATTRIBUTE.test(name));
  const pattern = quoted ?? unquoted!;
  if (assignments.length === 0 || unquoted?.startsWith("#") || pattern.startsWith("!")) return undefined;
  if (pattern.startsWith("[attr]") || quoted?.includes("\\"))
    throw new InputError(`Attribute pattern ${pattern} is not supported`);
  return [pattern, assignments.reverse()];
}
