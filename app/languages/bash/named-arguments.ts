// Pairs an argument with the secret name that another argument gives it.
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { listSwitches } from "../../programs/command-line.ts";
import { SETTER_VERB } from "../../programs/secret-arguments.ts";
import type { Certainty } from "../../text/masking-regions.ts";
import { classifySecretName } from "../../text/secret-names.ts";

export interface NamedArgument {
  word: ShellWord;
  name: string;
  certainty: Certainty;
}

type VerbKind = "setter" | "updater" | "other";

const NAME = /^[\w.:/@-]{2,120}$/;
const CONSTANT = /^[A-Z][A-Z\d_]+$/;
const OPTION = /^--[a-z][\w-]*(?:=|$)|^-[a-zA-Z]{1,12}$/;
const SETTING_NOUN =
  "(?:env|environment|config|var|variable|secret|option|param|parameter|value|setting|property)s?";
const SETTER = new RegExp(`^-{0,2}(?:[\\w-]+[:_-])?${SETTER_VERB}(?:[:_-]${SETTING_NOUN})?(?:\\.sh)?$`, "i");
/** These also take a list of packages or resources, so only a name of several words makes the next argument a value. */
const UPDATING_VERB = /^(?:update|modify|mod|change|edit)$/;
/** After one of these, a name is followed by another name or by an environment. */
const NON_SETTER =
  /^-{0,2}(?:\w+:)?(?:get|unset|del|delete|remove|rm|list|show|grep|search|alias|set-script)(?:-all)?$/i;
/** After `secret set`, any name is a secret's. */
const SECRET_STORE = /(?:^| )secrets?[ :](?:set|put)$/;
const STORED_SECRET_NAME = "STORED_SECRET";
/** An option that takes a name and a value. */
const PAIR_OPTION = /^--(?:arg|argjson|argstr|stringparam)$/;
const NAME_OPTION = /^(?:--?(?:name|key|n|k|variable|parameter-name)|\/v)$/i;
const VALUE_OPTION = /^(?:--?(?:value|string|string-value|parameter-value)|\/d)$/i;
const USER_OPTION = /^(?:-[uU]|--?user(?:name)?|login)$/;
/** A verb that a credential may follow, as in `vault login`. */
const LOGIN_VERB = /^(?:login|auth|authenticate|unlock|unseal)$/;
/** A port, a mapping of ports, a path or an assignment. */
const NON_VALUE =
  /^\d{1,5}(?:[:.,-]\d{1,5}){0,8}(?:\/(?:tcp|udp))?$|^[A-Za-z_][\w.-]*=[^=]|^[~.]{0,2}\/[a-z.]+\//;

/** Lists the arguments of `invocation` that another argument names as a secret. */
export function listNamedArguments(invocation: Invocation): NamedArgument[] {
  return [...listOptionValues(invocation), ...listSettingValues(invocation), ...listLoginValues(invocation)];
}

function isSecretName(text: string): boolean {
  return NAME.test(text) && classifySecretName(text) !== undefined;
}

/** Lists each value of the form `--password VALUE`. */
function listOptionValues({ args, commands }: Invocation): NamedArgument[] {
  const command = commands.at(-1)!;
  return args.flatMap((word, index) => {
    const name = args[index - 1]?.text ?? "";
    if (!name.startsWith("-") || OPTION.test(word.text) || !isSecretName(name)) return [];
    // In `-psecret`, the text after the option is its value. A wrapped command has its own invocation.
    if (command.attachedValueOptions?.includes(name.slice(0, 2))) return [];
    if (command.wraps?.operands === "command" && !name.startsWith("--")) return [];
    return { word, name, certainty: listSwitches(command).includes(name) ? "likely" : "certain" };
  });
}

/** Lists each value of the forms `set NAME VALUE`, `--arg NAME VALUE` and `--name NAME --value VALUE`. */
function listSettingValues({ name: program, args, commands, spec }: Invocation): NamedArgument[] {
  if (commands.at(-1)!.wraps?.operands === "command") return [];
  // The argument after `texts[index]` is `args[index]`.
  const texts = [program, ...args.map(({ text }) => text)];
  const valueOptionIndex = texts.findIndex((text) => VALUE_OPTION.test(text));
  const hasSecretSwitch = texts.includes("--secret") || texts.includes("--sensitive");
  const named: NamedArgument[] = [];
  let verb: VerbKind | undefined;
  for (const [index, text] of texts.entries()) {
    const previous = texts[index - 1] ?? "";
    const isStored =
      (SECRET_STORE.test(`${texts[index - 2]} ${previous}`) && NAME.test(text)) ||
      (hasSecretSwitch && verb === "setter" && CONSTANT.test(text));
    const name = isStored ? STORED_SECRET_NAME : text;
    if (index > 0 && !text.startsWith("-") && isSecretName(name)) {
      const hasValueOption = valueOptionIndex > 0 && (verb === "setter" || NAME_OPTION.test(previous));
      const skipsOption = verb === "setter" && /^(?:--body|-b|--)$/.test(texts[index + 1] ?? "");
      const word = args[hasValueOption ? valueOptionIndex : index + Number(skipsOption)];
      const isKeyword = !spec && name === "password" && index > 1 && !verb;
      const certainty =
        hasValueOption || isKeyword || PAIR_OPTION.test(previous)
          ? "certain"
          : getPairCertainty(verb, previous, name, word?.text ?? "");
      // An operand of make may be a target to build.
      const mayBeTask = spec?.tasks?.takesSeveralNames && certainty !== "possible";
      if (word && certainty && (skipsOption || !OPTION.test(word.text)))
        named.push({ word, name, certainty: mayBeTask ? "ambiguous" : certainty });
    }
    if (NON_SETTER.test(text)) verb = "other";
    // The arguments of a program such as `echo` or `grep` are no verbs.
    else if (index === 0 || !spec?.otherArguments) verb ??= classifyVerb(text);
  }
  return named;
}

function classifyVerb(text: string): VerbKind | undefined {
  return SETTER.test(text) ? "setter" : UPDATING_VERB.test(text) ? "updater" : undefined;
}

/** Returns how certainly `value` belongs to the `name` before it, which follows the argument `previous`. */
function getPairCertainty(
  verb: VerbKind | undefined,
  previous: string,
  name: string,
  value: string,
): Certainty | undefined {
  if (verb === "other") return undefined;
  if (verb === "setter" && CONSTANT.test(name)) return "certain";
  if (verb === undefined || (NON_VALUE.test(value) && !/^\d+$/.test(value))) return "possible";
  if (verb === "updater") return /[_.]/.test(name) ? "likely" : "possible";
  if (/\.[a-z]{2,4}$/.test(value)) return "ambiguous";
  // In `set owner pass name` and `put token backups`, a plain word may be a value or a file itself.
  const isPlainWord = /^[a-z]+$/.test(name) && !/(?:^|[:-])(?:set|config)$|^[^-].*[.:]/i.test(previous);
  return isPlainWord ? "likely" : "certain";
}

/** Lists the operand of a verb such as `login` and, for a program without a spec, the value of `-p` beside a user. */
function listLoginValues({ args, spec }: Invocation): NamedArgument[] {
  const hasUser = !spec && args.some(({ text }) => USER_OPTION.test(text));
  return args.flatMap((word, index): NamedArgument | [] => {
    const previous = args[index - 1]?.text ?? "";
    if (OPTION.test(word.text) || NON_VALUE.test(word.text)) return [];
    if (hasUser && /^-[pP]$/.test(previous)) return { word, name: "password", certainty: "ambiguous" };
    const isLogin = LOGIN_VERB.test(previous) && index === args.length - 1 && index <= 3;
    return isLogin ? { word, name: "password", certainty: "possible" } : [];
  });
}
