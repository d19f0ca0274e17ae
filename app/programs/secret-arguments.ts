import { NAME_HINT } from "../text/secret-names.ts";
import type { SecretArgument } from "./program-spec.ts";
import { SECRET_TRIGGERS } from "./secret-triggers.ts";

/** Conventions that many programs share, so they also apply to a program without a spec. */
export const COMMON_SECRET_ARGUMENTS: readonly SecretArgument[] = [
  {
    label: "password",
    input: true,
    withOption: ["--password-stdin", "--token-stdin", "--with-token", "--passphrase-fd"],
  },
  {
    label: "secret",
    input: true,
    verbs: ["secret", "secrets", "* secret", "env"].flatMap((noun) =>
      ["put", "set", "add", "create"].map((verb) => `${noun} ${verb}`),
    ),
  },
  {
    label: "secret",
    operandIndex: "all",
    separator: "=",
    verbs: ["secret set", "secrets set", "kv put", "kv patch"],
  },
];
const COMMON_TRIGGER =
  /\b(?:secrets?|env|kv) +(?:put|patch|set|add|create)\b|-stdin\b|--with-token|--passphrase-fd/;

const PROGRAM_NAME = new RegExp(String.raw`\b(?:${Object.keys(SECRET_TRIGGERS).join("|")})\b(?![:-])`, "gi");
const compiledTriggers = new Map<string, RegExp>();

/** A fast test that is true for every script in which a spec declares a secret argument. */
export function mayDeclareSecret(script: string): boolean {
  if (COMMON_TRIGGER.test(script)) return true;
  for (const written of new Set(script.match(PROGRAM_NAME))) {
    const name = written.toLowerCase();
    if (!compiledTriggers.has(name)) compiledTriggers.set(name, new RegExp(SECRET_TRIGGERS[name]!, "i"));
    if (compiledTriggers.get(name)!.test(script)) return true;
  }
  return false;
}

/** The verbs and programs that take a setting's name and then its value. */
export const SETTER_VERB = "(?:[hm]?set|hmset|setx|setenv|put|write|config)";
const NAMED_ARGUMENT_TRIGGER = new RegExp(
  String.raw`(?<![a-z])${SETTER_VERB}(?![a-z])|update|modify|--arg|--stringparam|-value\b| /d | password `,
  "i",
);
const HAS_NAME_HINT = new RegExp(NAME_HINT, "i");

/** Like `mayDeclareSecret`, but also true for every script in which one argument names another as a secret. */
export function mayHaveSecretArgument(script: string): boolean {
  return mayDeclareSecret(script) || (NAMED_ARGUMENT_TRIGGER.test(script) && HAS_NAME_HINT.test(script));
}

/** Lists the offsets at which `text` names a program that has secret arguments. */
export function listSecretProgramOffsets(text: string): number[] {
  return Array.from(text.matchAll(PROGRAM_NAME), ({ index }) => index);
}
