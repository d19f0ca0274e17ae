import { getInnermostCommand, getOptionValues } from "../../programs/command-line.ts";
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
import { getParentDirectory } from "./script-files.ts";
import type { ShellText } from "../shell-text.ts";
import { isArgumentList, listVariables, resolveAlternatives, resolveArguments } from "./call-arguments.ts";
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
  /** The shell's working directory, or undefined if that is computed at run time. */
  directory: string | undefined;
  /** The definition that holds the text. Undefined for the request itself. */
  caller: Definition | undefined;
}

export interface ResolvedCall {
  definitions: Definition[];
  /** A task takes precedence over a wrapped command. */
  isTask: boolean;
  /** The command also does work of its own, as an install does. */
  isPartial?: boolean;
}

/** Returns the tasks and files that `call` starts. */
export function resolveCall(call: Call): ResolvedCall {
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
  return {
    definitions: [...files, ...tasks],
    isTask: tasks.length > 0,
    isPartial: taskCall?.selection === "lifecycle",
  };
}

function parseInvocation({ invocation, shellText, caller, directory }: Call): TaskCall | undefined {
  const shorthandName = invocation.parent && SCRIPT_SHORTHAND.exec(invocation.program.text)?.[1];
  const spec = shorthandName ? findProgramSpec("run-p") : invocation.spec;
  if (!spec?.tasks) return undefined;
  const words = shorthandName
    ? [{ text: shorthandName, isKnown: true }]
    : resolveArguments(shellText, invocation.args, directory, caller?.shellState.args);
  return parseTaskCall(spec, spec.tasks, words);
}

/** Returns the context of `call` after its `directories` options, or reports that the directory is unknown. */
function createContext(call: Call, directories: CallArgument[], subject: string): CallContext | undefined {
  const { invocation, shellText, files, report } = call;
  let directory = resolveDirectory(call);
  if (directory !== undefined) directory = enterWorkspace(call, directory);
  for (const { text, isKnown } of directories)
    directory =
      isKnown && (directory || text.startsWith("/")) ? toAbsolutePath(directory ?? "", text) : undefined;
  if (directory !== undefined)
    return {
      files,
      report,
      cwd: files.resolvePath("", directory),
      variables: listVariables(shellText, invocation, call.directory),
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

/** Returns the working directory of `call` after the options of its wrappers, such as `env -C`. */
function resolveDirectory({ invocation, shellText, directory: shellDirectory }: Call): string | undefined {
  let directory = shellDirectory;
  for (const parent of listParents(invocation)) {
    const { wraps } = getInnermostCommand(parent);
    for (const word of getOptionValues(
      parent,
      wraps?.directoryOptions ?? parent.spec?.tasks?.directoryOptions,
    )) {
      const path = shellText.words.resolveText(word, shellDirectory);
      directory = path && directory && toAbsolutePath(directory, path);
    }
  }
  return directory;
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
  // The search must not continue in the ancestors of a directory that does not exist.
  if (!call.files.isDirectory(context.cwd)) {
    if (selection !== "bare" || runner.format !== "package-json" || names.length > 0)
      call.report("script-missing", call.files.getDisplayPath(context.cwd));
    return [];
  }
  return TASK_RESOLVERS[runner.format](taskCall, context);
}

function resolveFileOperand({ word, role, language, args }: FileOperand, call: Call): Definition[] {
  const { invocation, shellText, caller, files, report } = call;
  const alternatives = resolveAlternatives(shellText, word, call.directory);
  // The shell analysis has read a file that the same text writes, even if its path is computed, as by `mktemp`.
  const isAnalyzed =
    shellText.graph.targets.some(
      ({ access, value }) => access === "write" && value.text === word.text.replace(/^\.\//, ""),
    ) &&
    shellText.graph.executions.some(
      ({ executor, via, complete }) => executor === invocation && via === "file" && complete,
    );
  if (isAnalyzed && (!alternatives || resolveDirectory(call) === undefined)) return [];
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
    const directories = resolveArguments(shellText, directoryWords, call.directory);
    if (text.startsWith("/") && resolveDirectory(call) === undefined)
      directories.push({ text: getParentDirectory(text), isKnown: true });
    // A module is usually installed, and then does not depend on the directory.
    if (role === "module" && resolveDirectory(call) === undefined) return [];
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
    const callArguments = resolveArguments(shellText, args, call.directory, caller?.shellState.args);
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
  const words = resolveArguments(
    shellText,
    [invocation.program, ...invocation.args],
    call.directory,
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
