// What one command of a task does beyond testing, linting, building or formatting.
import { selectArguments } from "../analysis/effects/argument-selection.ts";
import { listEffects } from "../analysis/effects/effects.ts";
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../analysis/graph/model.ts";
import { hasBehavior } from "../programs/conditions.ts";
import { isTestPath } from "../programs/forms/test-paths.ts";
import { listForms } from "../programs/registry.ts";
import { INSTALL_SCRIPTS } from "../programs/specs/task-runners.ts";
import { getBaseName } from "../text/paths.ts";
import { splitGitArguments } from "./consequences/git-command.ts";

export type OutwardEffect =
  | `runs git ${string}`
  | "runs a command on another machine"
  | "deploys or publishes"
  | "changes a database"
  | "installs"
  | "uploads"
  | "commits a new version";

const MAX_VERB_COUNT = 3;
export const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1\]?)(?::\d+)?$/;
const SCRIPT_FILE = /\.(?:[cm]?[jt]s|py|rb|php|sh)$/;
const GIT_CHANGE = /^(?:push|send-email|pull|commit|merge|rebase|cherry-pick|revert|am|stash|switch)$/;
/** An option by which a build tool also publishes. `--publish never` does not, and `--publish 80:80` opens a port. */
const PUBLISH_OPTION =
  /(?:^| )--(?:auto-)?(?:publish|deploy|upload|submit)(?![\w-]|[= ](?:never|false|[\d$]))/;
/** The verbs by which any program, script or task conventionally says that it acts beyond the working tree. */
const VERB_EFFECTS: [RegExp, OutwardEffect][] = [
  [
    /(?:^|[:_-])(?:deploy|publish|push|upload|promote|rollout)(?:$|[:_A-Z-])|(?:^|semantic-)release(?:$|[:_-])/,
    "deploys or publishes",
  ],
  [/(?:^|[:_-])install(?:$|[:_A-Z-])/, "installs"],
  [/(?:^|[:_.-])(?:migrate|seed)(?:$|[:_-])|^migration:(?:run|up)$/, "changes a database"],
];
/** After one of these, the operands name what is checked or built. */
export const LOCAL_VERB =
  /^(?:build|test|lint|check|vet|fmt|format|generate|compile|clippy|doc|validate|analy[sz]e)$/;
/** A program, or a subcommand, that is named as formatters and linters are. */
const FORMATTER_NAME =
  /fmt|format|lint|pretti|beautif|standard|stylua|cs-fixer|spotless|^(?:dprint|taplo|yapf|autopep8|autoflake|pyupgrade|phpcbf|pint|xo|gts|snazzy|rome|biome|ultracite|clippy|clang-tidy|sort-package-json|pre-commit)$/;
const FORMATTER_VERB = /^(?:fmt|format|lint|clippy|fix|tidy)$|^spotless|^ktlint/;
const BUILT_IN_COMMAND =
  /^(?:cd|pushd|popd|set|export|exit|true|false|:|\[{1,2}|test|echo|printf|command|find)$/;

/** Returns what `invocation` does to other machines, installed packages, a database or git's history. */
export function findOutwardEffect(invocation: Invocation, graph: DataFlowGraph): OutwardEffect | undefined {
  const { name, commands, isOnRemoteHost } = invocation;
  if (name === "git") {
    const { subcommand, tokens } = splitGitArguments(invocation);
    const createsTag =
      subcommand === "tag" &&
      tokens.some(({ type }) => type === "operand") &&
      !invocation.args.some(({ text }) => /^(?:-l|--(?:list|points-at|contains|merged|sort))/.test(text));
    return GIT_CHANGE.test(subcommand) || createsTag ? `runs git ${subcommand}` : undefined;
  }
  if (isOnRemoteHost || commands.some(({ wraps }) => wraps?.contactsRemoteHost))
    return "runs a command on another machine";
  if (hasBehavior(invocation, "deploys")) return "deploys or publishes";
  if (hasBehavior(invocation, "migrates")) return "changes a database";
  if (installsDependencies(invocation)) return "installs";
  if (hasBehavior(invocation, "uploads") || hasBehavior(invocation, "sends-to-remote-path")) {
    const hosts = graph.targets.filter(
      (target) => target.invocation === invocation && target.access === "contact",
    );
    const isLocal = hosts.every(({ value }) => LOOPBACK_HOST.test(value.text));
    if (!isLocal || (hosts.length === 0 && hasBehavior(invocation, "uploads"))) return "uploads";
  }
  const verbs = listVerbs(invocation);
  if (verbs.length > 0 && PUBLISH_OPTION.test(invocation.args.map(({ text }) => text).join(" ")))
    return "deploys or publishes";
  if (/^(?:npm|pnpm|yarn) version \S/.test(verbs.join(" "))) return "commits a new version";
  return VERB_EFFECTS.find(([pattern]) => verbs.some((verb) => pattern.test(verb)))?.[1];
}

export function installsDependencies(invocation: Invocation): boolean {
  const { spec, args } = invocation;
  const { lifecycles = {}, defaultVerb } = spec?.tasks ?? {};
  const [
    verb = args.some(({ text }) => /^(?:-[hv]|--help|--version)$/.test(text)) ? "" : (defaultVerb ?? ""),
  ] = listWords(invocation);
  return (
    hasBehavior(invocation, "installs") ||
    (Object.hasOwn(lifecycles, verb) && lifecycles[verb] === INSTALL_SCRIPTS)
  );
}

/** Lists the subcommands and the operands, without the words that may be the value of an option. */
export function listWords({ subcommands, tokens }: Invocation): string[] {
  const operands = tokens
    .at(-1)!
    .flatMap((token) => (token.type === "operand" && !token.mayBeValue ? token.word : []));
  return [...subcommands, ...operands].map(({ text }) => text).filter((text) => !text.startsWith("-"));
}

/** Whether the operands of `invocation` are known to be no verbs or scripts of its own. */
export function takesData({ name, spec, commands }: Invocation): boolean {
  const isChecker = listForms(name).some(({ rule, verbs, task }) => rule && !verbs && !task);
  if (isChecker || BUILT_IN_COMMAND.test(name) || spec?.otherArguments) return true;
  const hasDataOperands = commands.some(
    ({ readOnly, wraps, effects }) =>
      readOnly ?? wraps ?? effects?.some(({ operands, format }) => operands !== undefined && !format),
  );
  return hasDataOperands && !spec?.interpreter && !spec?.tasks;
}

/** Lists the words that say what `invocation` does: its program or script, and the leading subcommands. */
function listVerbs(invocation: Invocation): string[] {
  const { name, spec } = invocation;
  if (takesData(invocation)) return [];
  const words = listWords(invocation).slice(0, MAX_VERB_COUNT);
  const endIndex = spec?.tasks?.takesSeveralNames ? -1 : words.findIndex((word) => LOCAL_VERB.test(word));
  return [name, ...words.slice(0, endIndex < 0 ? undefined : endIndex)].flatMap((word, index) => {
    if (/\s/.test(word) || (/[./]/.test(word) && isTestPath(word))) return [];
    const isScript = index === 0 || SCRIPT_FILE.test(word);
    return isScript ? getBaseName(word).replace(/\.\w+$/, "") : word.includes("/") ? [] : word;
  });
}

/** `neutral`: it only reads, checks, or starts commands that are judged on their own. */
export function classifyFormatStep(invocation: Invocation): "formatter" | "neutral" | "other" {
  const { name, spec, commands } = invocation;
  const [verb = ""] = listWords(invocation);
  const forms = listForms(name).filter(({ task, verbs }) => !task && (verbs?.includes(verb) ?? true));
  const module = invocation.options.get("-m")?.[0]?.text;
  if (spec?.interpreter?.moduleOptions && module !== undefined)
    return isFormatterName(module) ? "formatter" : "other";
  // The name of a project's own script, such as `format-users.js`, proves nothing.
  if (/\.\w+$/.test(name)) return name.endsWith(".sh") ? "neutral" : "other";
  if (isFormatterName(name) && (forms.length > 0 || listForms(name).length === 0)) return "formatter";
  if (spec?.tasks && !SCRIPT_FILE.test(verb) && isFormatterName(verb)) return "formatter";
  if (spec?.tasks) return listWords(invocation).some((word) => SCRIPT_FILE.test(word)) ? "other" : "neutral";
  if (spec && !spec.interpreter && FORMATTER_VERB.test(verb)) return "formatter";
  if (
    forms.some(({ rule }) => rule === "format") ||
    (name === "go" && listWords(invocation).join(" ") === "mod tidy")
  )
    return "formatter";
  if (!spec && /^(?:fmt|format)$/.test(verb)) return "formatter";
  const { readOnly, wraps, interpreter } = commands.at(-1)!;
  const changesFiles = listEffects(invocation).some(
    (effect) =>
      (effect.access === "write" || effect.access === "delete") &&
      selectArguments(effect, invocation).length > 0,
  );
  if (changesFiles || (interpreter && interpreter.language !== "shell")) return "other";
  const isNeutral =
    readOnly ??
    wraps ??
    (interpreter !== undefined || BUILT_IN_COMMAND.test(name) || forms.some(({ rule }) => rule === "tasks"));
  return isNeutral ? "neutral" : "other";
}

function isFormatterName(name: string): boolean {
  return (
    FORMATTER_NAME.test(name) ||
    listForms(name).some(({ rule, task, verbs }) => rule === "format" && !task && !verbs)
  );
}
