// Finds the scripts that a program may run although it is not known as an interpreter, so that a rule can pin them.
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { getInnermostCommand, hasOption } from "../../programs/command-line.ts";
import { findFormatter, isChecker } from "../../programs/formatters.ts";
import { isTestPath } from "../../programs/forms/test-paths.ts";
import { LOCAL_VERB, takesData } from "../task-effects.ts";
import { listInputFiles } from "./launches.ts";

const MAX_VERB_COUNT = 3;
const MAX_PATH_LENGTH = 200;
/** Code, or instructions such as a playbook or a manifest for a cluster. */
const SCRIPT_EXTENSION =
  /\.(?:[cm]?[jt]s|py|ipynb|rb|php|pl|lua|r|jl|exs|go|java|kts|groovy|swift|dart|(?:ba|z)?sh|ps1|rake|cmake|sql|ya?ml)$/i;
const SOURCE_DIRECTORY = /^(?:.*\/)?(?:src|app|lib)\//;
const OUTPUT_OPTION = /^(?:-o|--out[\w-]*)$/;
/** A shell script, or any file with an extension in a directory for scripts. */
const SCRIPT_PATH = /\.(?:ba|z)?sh$|(?:^|\/)\.?(?:scripts?|tools|bin|(?:git)?hooks)\/.*\.\w+$/;
/** For a program, the options whose value is its instructions, whatever the name of that file or directory. */
const SCRIPT_OPTIONS: [program: RegExp, option: RegExp][] = [
  [/^(?:g?sed|[gmn]?awk|jq|rake|docker|podman)$/, /^(?:-f|--(?:from-|rake)?file)$/],
  [/^(?:kubectl|oc)$/, /^(?:-R?[fk]|--filename|--kustomize)$/],
  [/^cmake$/, /^-P$/],
  [/^(?:pip[\d.]*|uv)$/, /^(?:-r|--requirements?)$/],
];

/** Lists the words that may name a script for `invocation` to run. */
export function listScriptWords(invocation: Invocation): ShellWord[] {
  const { name, args } = invocation;
  const option = SCRIPT_OPTIONS.find(([program]) => program.test(name))?.[1];
  // Among the arguments of these subcommands, `-f` means `--follow` or `--force`.
  const optionValues =
    option && !args.some(({ text }) => /^(?:logs|rmi?|prune)$/.test(text))
      ? args.filter(({ text }, index) =>
          option.test(/^(--[\w-]+)=/.exec(text)?.[1] ?? args[index - 1]?.text ?? ""),
        )
      : [];
  return [...optionValues, ...listWordsByExtension(invocation)];
}

/** The inputs of a check or build are not listed. */
function listWordsByExtension(invocation: Invocation): ShellWord[] {
  const { name, program, parent, args, stdin } = invocation;
  const { interpreter, wraps } = getInnermostCommand(invocation);
  const isScript = ({ text }: ShellWord): boolean => SCRIPT_EXTENSION.test(text);
  // The arguments of a wrapper belong to the command that it starts.
  if (wraps && wraps.operands !== "data")
    return wraps.contactsRemoteHost ? listInputFiles(stdin).filter(isScript) : [];
  const inputs = args.filter(
    (word, index) =>
      isScript(word) &&
      !OUTPUT_OPTION.test(word.text.split("=")[0]!) &&
      !OUTPUT_OPTION.test(args[index - 1]?.text ?? ""),
  );
  const words = [...[...(parent ? [program] : []), ...listInputFiles(stdin)].filter(isScript), ...inputs];
  if (words.length === 0 || name === "git" || hasOption(invocation, interpreter?.syntaxCheckOptions))
    return [];
  // The arguments that follow a script are its own.
  const verbs = args.slice(0, Math.min(MAX_VERB_COUNT, Math.max(0, args.findIndex(isScript))));
  const isCheck = [name, ...verbs.map(({ text }) => text)].some(
    (text) =>
      LOCAL_VERB.test(text) || isChecker(text) || findFormatter(text)?.rewrites.some(({ verbs }) => !verbs),
  );
  return isCheck || (!wraps && takesData(invocation)) ? [] : words;
}

/** Whether `path`, relative to the project, is a source or test file. Those change too often to be pinned. */
export function isProjectCode(path: string): boolean {
  return (SOURCE_DIRECTORY.test(path) && !SCRIPT_PATH.test(path)) || isTestPath(path);
}

/** Lists the relative paths of scripts in `text`, which defines tasks or hooks in a format that is not followed. */
export function listScriptPaths(text: string): string[] {
  return [...new Set(text.match(/[\w./-]+/g))].filter(
    (word) => word.length <= MAX_PATH_LENGTH && !word.startsWith("/") && SCRIPT_PATH.test(word),
  );
}
