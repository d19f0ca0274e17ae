import type { NamedRuleName } from "../programs/rule-spec.ts";
import type { Variation } from "./command-shape.ts";
import type { OfferedRule } from "./rule-types.ts";

const NAMED_RULE_TITLES: Record<NamedRuleName, string> = {
  read: "Read this project's files and history",
  tasks: "Run this project's test, lint and build tasks",
  format: "Run formatters and lint fixes on this project's files",
  commit: "Stage and commit",
  branches: "Fetch, and create or switch branches",
  github: "Read from GitHub with gh",
};

const VARIATION_PHRASES: Record<Exclude<Variation, "paths">, string> = {
  names: "any names",
  text: "any text",
  options: "harmless options",
};

/** Returns a one-line description for the user. It quotes the command, so the caller must sanitize it. */
export function describeCommandRule(rule: OfferedRule): string {
  const { variables = [] } = rule;
  if (rule.type === "named")
    return NAMED_RULE_TITLES[rule.name] + (variables.length > 0 ? `, with ${formatList(variables)} set` : "");
  const { words, variations, directory } = rule;
  const phrases = variations.flatMap((variation) =>
    variation === "paths" ? [] : VARIATION_PHRASES[variation],
  );
  return [
    `Run "${[...variables, ...words].join(" ")}"`,
    directory && ` in ${directory}`,
    variations.includes("paths") && " on any of this project's files",
    phrases.length > 0 && `, with ${formatList(phrases)}`,
  ]
    .filter(Boolean)
    .join("");
}

function formatList(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}
