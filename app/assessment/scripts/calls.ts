import { getOptionValues } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import {
  appendArguments,
  type CallArgument,
  type CallContext,
  type Definition,
  getLineNumber,
} from "./definition.ts";
import { resolveDenoTasks } from "./deno-tasks.ts";
import { resolveJustRecipes } from "./just-recipes.ts";
import {
  type FileOperand,
  findRemoteWrapper,
  listFileOperands,
  listParents,
  SCRIPT_SHORTHAND,
  WINDOWS_SCRIPT,
} from "./launches.ts";
import { resolveMakeTargets } from "./make-targets.ts";
import { resolveMiseTasks } from "./mise-tasks.ts";
import { resolvePackageScripts } from "./package-scripts.ts";
import { resolveScriptFile } from "./script-file.ts";
import { getParentDirectory, listAncestors } from "./script-files.ts";
import { isArgumentList, type ShellText } from "./shell-text.ts";
import { parseTaskCall, type TaskCall } from "./task-call.ts";
import { expandPathPattern, findWorkspaceRoot, listWorkspaces, selectWorkspaces } from "./workspaces.ts";

const TASK_RESOLVERS = {
  "package-json": resolvePackageScripts,
  "deno-json": resolveDenoTasks,
  makefile: resolveMakeTargets,
  justfile: resolveJustRecipes,
  mise: resolveMiseTasks,
};

/** One invocation, in the text that holds it. */
export interface Call extends Omit<CallContext, "cwd" | "variables"> {
  invocation: Invocation;
  shellText: ShellText;
  /** The definition that holds the text. Undefined for the request itself. */
  caller: Definition | undefined;
}

/** Returns the tasks and files that `call` starts. `isTask` is true if a task takes precedence over a wrapped command. */
export function resolveCall(call: Call): { definitions: Definition[]; isTask: boolean } {
  const { invocation, shellText, caller, report } = call;
  const taskCall = parseInvocation(call);
  const operands = listFileOperands(invocation, shellText.graph);
  const remoteWrapper = findRemoteWrapper(invocation);
  if (remoteWrapper) {
    const subject = operands[0]?.word.text ?? (taskCall && invocation.program.text);
    if (subject) report("script-elsewhere", subject, remoteWrapper.name);
    return { definitions: [], isTask: false };
  }
  if (caller && isArgumentList(invocation.program))
    return { definitions: resolveForwardedCommand(call, caller), isTask: true };
  const tasks = taskCall ? resolveTasks(taskCall, call) : [];
  // For Bun, an operand that names no script is a file, if it is not a program or a subcommand.
  const files = operands
    .filter(({ role }) => tasks.length === 0 || role === "program")
    .flatMap((operand) => resolveFileOperand(operand, call));
  return { definitions: [...files, ...tasks], isTask: tasks.length > 0 };
}

function parseInvocation({ invocation, shellText, caller }: Call): TaskCall | undefined {
  const shorthandName = invocation.parent && SCRIPT_SHORTHAND.exec(invocation.program.text)?.[1];
  const spec = shorthandName ? findProgramSpec("run-p") : invocation.spec;
  if (!spec?.tasks) return undefined;
  const words = shorthandName
    ? [{ text: shorthandName, isKnown: true }]
    : shellText.resolveArguments(invocation.args, invocation, caller?.shellState.args);
  return parseTaskCall(spec, spec.tasks, words);
}

/** Returns the context of `call` after its `directories` options, or reports that the directory is unknown. */
function createContext(call: Call, directories: CallArgument[], subject: string): CallContext | undefined {
  const { invocation, shellText, files, report } = call;
  let directory = shellText.resolveDirectory(skipFailingChanges(call));
  if (directory !== undefined) directory = enterWorkspace(call, directory);
  for (const { text, isKnown } of directories)
    directory =
      isKnown && (directory || text.startsWith("/")) ? toAbsolutePath(directory ?? "", text) : undefined;
  if (directory !== undefined)
    return {
      files,
      report,
      cwd: files.resolvePath("", directory),
      variables: shellText.listVariables(invocation),
    };
  report("script-computed", subject);
  return undefined;
}

/** Returns the directory of the workspace that a wrapper selects, as in `pnpm --filter api exec`, if there is one only. */
function enterWorkspace({ invocation, files, report }: Call, directory: string): string | undefined {
  const selectors = listParents(invocation).flatMap((parent) =>
    getOptionValues(parent, parent.spec?.tasks?.workspaceOptions),
  );
  if (selectors.length === 0) return directory;
  const context = { files, report, cwd: files.resolvePath("", directory), variables: new Map() };
  const root = findWorkspaceRoot(context);
  const selected = root
    ? selectWorkspaces(
        listWorkspaces(root, context),
        selectors.map(({ text }) => text),
        context,
      )
    : [];
  return selected.length === 1 ? selected[0]!.directory : undefined;
}

/** Returns the invocation of `call` without a last `cd` that fails unnoticed, as in `cd missing; npm test`. */
function skipFailingChanges({ invocation, shellText, files }: Call): Invocation {
  const { directoryChange } = invocation;
  const directory = shellText.resolver.resolveDirectory(directoryChange);
  if (!directoryChange?.to || directory === undefined || files.isDirectory(directory)) return invocation;
  const { start, end } = directoryChange.to;
  const isChecked =
    /^[^;\n]*(?:&&|\|\|)/.test(shellText.text.slice(end, end + 200)) || /\bset -\w*e/.test(shellText.text);
  const mayExist = shellText.graph.invocations.some((other) => other.end <= start && !other.spec?.readOnly);
  return isChecked || mayExist ? invocation : { ...invocation, directoryChange: directoryChange.previous };
}

function resolveTasks(taskCall: TaskCall, call: Call): Definition[] {
  const { runner, names, directories, workspaces, files, selection } = taskCall;
  const { invocation } = call;
  const subject = [invocation.program, ...invocation.args].map(({ text }) => text).join(" ");
  const isFile =
    invocation.spec?.interpreter !== undefined && /\/|\.[cm]?[jt]sx?$/.test(names[0]?.text ?? "");
  if (isFile) return [];
  // Make takes assignments among its goals, and decides for itself.
  const selectors = [...(runner.format === "makefile" ? [] : names), ...workspaces, ...files];
  if (selectors.some(({ text, isKnown }) => !isKnown && !/^[\w-]+=/.test(text))) {
    call.report("script-computed", subject);
    return [];
  }
  const context = createContext(call, directories, subject);
  if (!context) return [];
  // The search must not continue in the ancestors of a directory that does not exist, unless it starts out empty.
  if (!call.files.isDirectory(context.cwd) && !createsDirectory(call, context.cwd)) {
    if (selection !== "bare" || runner.format !== "package-json" || names.length > 0)
      call.report("script-missing", call.files.getDisplayPath(context.cwd));
    return [];
  }
  return TASK_RESOLVERS[runner.format](taskCall, context);
}

/** The real paths of the directories that a text creates, with their ancestors. */
const createdDirectoriesByText = new WeakMap<ShellText, Set<string>>();

function createsDirectory({ shellText, files }: Call, directory: string): boolean {
  let createdDirectories = createdDirectoriesByText.get(shellText);
  createdDirectories ??= new Set(
    shellText.graph.targets.flatMap(({ invocation, value, directoryChange }) => {
      const path =
        invocation &&
        hasBehavior(invocation, "creates-directory") &&
        shellText.resolver.resolvePath(value, directoryChange);
      return path ? listAncestors(files.resolvePath("", path)) : [];
    }),
  );
  createdDirectoriesByText.set(shellText, createdDirectories);
  return createdDirectories.has(directory);
}

function resolveFileOperand({ word, role, language, args }: FileOperand, call: Call): Definition[] {
  const { invocation, shellText, caller, files, report } = call;
  const alternatives = shellText.resolveAlternatives(word, invocation);
  // The shell analysis has read a file that the same text writes, even if its path is computed, as by `mktemp`.
  const isAnalyzed =
    shellText.graph.targets.some(
      ({ access, value }) => access === "write" && value.text === word.text.replace(/^\.\//, ""),
    ) &&
    shellText.graph.executions.some(
      ({ executor, via, complete }) => executor === invocation && via === "file" && complete,
    );
  if (isAnalyzed && (!alternatives || shellText.resolveDirectory(invocation) === undefined)) return [];
  if (!alternatives) {
    // `$VENV/bin/python` is a program that the specs know, wherever it is installed.
    const isInstalledProgram =
      role === "program" && (invocation.spec !== undefined || /\/\.?bin\/[\w-]+$/.test(word.text));
    if (!isInstalledProgram) report("script-computed", word.text);
    return [];
  }
  const directoryWords =
    role === "program" ? [] : getOptionValues(invocation, invocation.spec?.tasks?.directoryOptions);
  const isGlob = (text: string): boolean =>
    text.includes("*") && !(word.isStatic && word.fragments.every(({ quoted }) => quoted));
  return alternatives.flatMap((text) => {
    const directories = shellText.resolveArguments(directoryWords, invocation);
    if (text.startsWith("/") && shellText.resolveDirectory(invocation) === undefined)
      directories.push({ text: getParentDirectory(text), isKnown: true });
    // A module is usually installed, and then does not depend on the directory.
    if (role === "module" && shellText.resolveDirectory(invocation) === undefined) return [];
    const context = createContext(call, directories, word.text);
    if (!context) return [];
    const isOptional =
      role === "module" ||
      role === "preload" ||
      (invocation.spec?.subcommands !== undefined && !/[./]/.test(text));
    const modulePath = `${context.cwd}/${text.replaceAll(".", "/")}`;
    const paths =
      role === "module"
        ? [`${modulePath}.py`, `${modulePath}/__main__.py`]
        : isGlob(text)
          ? expandPathPattern(context.cwd, text, context)
          : [WINDOWS_SCRIPT.test(text) ? text.replaceAll("\\", "/") : text];
    if (isOptional && role === "script" && files.isDirectory(toAbsolutePath(context.cwd, text))) return [];
    const callArguments = shellText.resolveArguments(args, invocation, caller?.shellState.args);
    const definitions = paths.flatMap((path) =>
      resolveScriptFile(
        { path, language, args: callArguments, isOptional, isKnownProgram: invocation.spec !== undefined },
        context,
      ),
    );
    if (invocation.name === "source" && role === "script")
      for (const { shellState } of definitions) {
        shellState.programPath = caller?.shellState.programPath ?? shellState.programPath;
        if (args.length === 0) shellState.args = caller?.shellState.args;
      }
    return definitions;
  });
}

/** Returns the command that a wrapper script runs with `exec "$@"`, if its arguments are known. */
function resolveForwardedCommand(call: Call, caller: Definition): Definition[] {
  const { invocation, shellText } = call;
  const words = shellText.resolveArguments(
    [invocation.program, ...invocation.args],
    invocation,
    caller.shellState.args,
  );
  const context = words[0]?.isKnown ? createContext(call, [], "$@") : undefined;
  if (!context) return [];
  const step = {
    text: appendArguments("", words).trim(),
    language: "bash",
    line: getLineNumber(shellText.text, invocation.start),
    isOneLine: true,
  };
  return [
    {
      kind: "arguments",
      name: caller.name,
      path: caller.path,
      cwd: context.cwd,
      steps: [step],
      shellState: { variables: context.variables },
    },
  ];
}
