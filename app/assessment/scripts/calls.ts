import { getOptionValues } from "../../programs/command-line.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import {
  appendArguments,
  type CallArgument,
  type CallContext,
  type Choose,
  type Definition,
  getLineNumber,
  toKnownArgument,
} from "./definition.ts";
import { listCallDirectories } from "./call-directories.ts";
import { resolveCandidates } from "./candidates.ts";
import { resolveComposerScripts } from "./composer-scripts.ts";
import { resolvePixiTasks } from "./pixi-tasks.ts";
import { resolvePoeTasks } from "./poe-tasks.ts";
import { resolveTaskfileTasks } from "./taskfile-tasks.ts";
import { resolveTurboTasks } from "./turbo-tasks.ts";
import { resolveDenoTasks } from "./deno-tasks.ts";
import { resolveJustRecipes } from "./just-recipes.ts";
import {
  type FileOperand,
  findRemoteWrapper,
  isUnfollowedRunner,
  listFileOperands,
  SCRIPT_SHORTHAND,
  WINDOWS_SCRIPT,
} from "./launches.ts";
import { resolveMakeTargets } from "./make-targets.ts";
import { resolveMiseTasks } from "./mise-tasks.ts";
import { resolvePackageScripts } from "./package-scripts.ts";
import { resolveScriptFile } from "./script-file.ts";
import type { PinCollector } from "./script-pins.ts";
import { getParentDirectory } from "./script-files.ts";
import type { ShellText } from "../shell-text.ts";
import { isArgumentList, listVariables, resolveAlternatives, resolveArguments } from "./call-arguments.ts";
import { parseTaskCalls, type TaskCall } from "./task-call.ts";
import { expandPathPattern } from "./workspaces.ts";

const TASK_RESOLVERS = {
  "package-json": resolvePackageScripts,
  "deno-json": resolveDenoTasks,
  makefile: resolveMakeTargets,
  justfile: resolveJustRecipes,
  mise: resolveMiseTasks,
  taskfile: resolveTaskfileTasks,
  composer: resolveComposerScripts,
  poe: resolvePoeTasks,
  pixi: resolvePixiTasks,
  turbo: resolveTurboTasks,
};
/** The most files that one glob of tests may match and be followed. */
const MAX_TEST_FILES = 20;

/** One invocation, in the text that holds it. */
export interface Call extends Omit<CallContext, "cwd" | "variables"> {
  invocation: Invocation;
  shellText: ShellText;
  /** The shell's working directory, or undefined if that is computed at run time. */
  directory: string | undefined;
  /** The definition that holds the text. Undefined for the request itself. */
  caller: Definition | undefined;
  pins: PinCollector;
}

interface LocatedCall extends Call {
  /** The directory after the options of its wrappers, or undefined if that is computed at run time. */
  workingDirectory: string | undefined;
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
  const { invocation, shellText, report } = call;
  const remoteWrapper = findRemoteWrapper(invocation);
  if (remoteWrapper) {
    const subject =
      listFileOperands(invocation, shellText.graph)[0]?.word.text ??
      (parseInvocation(call, (_key, options) => options[0]!).length > 0 && invocation.program.text);
    if (subject) report("script-elsewhere", subject, remoteWrapper.name);
    return { definitions: [], isTask: false };
  }
  if (isUnfollowedRunner(invocation)) report("task-runner-not-followed", invocation.name);
  const calls = listCallDirectories(call).map((workingDirectory) =>
    resolveInDirectory({ ...call, workingDirectory }),
  );
  return {
    definitions: calls.flatMap(({ definitions }) => definitions),
    isTask: calls.every(({ isTask }) => isTask),
    isPartial: calls.some(({ isPartial }) => isPartial),
  };
}

function resolveInDirectory(call: LocatedCall): ResolvedCall {
  const { invocation, shellText, caller } = call;
  if (caller && isArgumentList(invocation.program))
    return { definitions: resolveForwardedCommand(call, caller), isTask: true };
  let isPartial = false;
  const tasks = resolveCandidates(invocation.program.text, call.report, ({ choose, report }) =>
    parseInvocation(call, choose).flatMap((taskCall) => {
      isPartial ||= taskCall.selection === "lifecycle";
      return resolveTasks(taskCall, { ...call, report }, choose);
    }),
  );
  // For Bun, an operand that names no script is a file, if it is not a program or a subcommand.
  const files = listFileOperands(invocation, shellText.graph)
    .filter(({ role }) => tasks.length === 0 || role === "program")
    .flatMap((operand) => resolveFileOperand(operand, call));
  return { definitions: [...files, ...tasks], isTask: tasks.length > 0, isPartial };
}

function parseInvocation({ invocation, shellText, caller, directory }: Call, choose: Choose): TaskCall[] {
  const shorthandName = invocation.parent && SCRIPT_SHORTHAND.exec(invocation.program.text)?.[1];
  const spec = shorthandName ? findProgramSpec("run-p") : invocation.spec;
  if (!spec?.tasks) return [];
  const words = shorthandName
    ? [toKnownArgument(shorthandName)]
    : resolveArguments(shellText, invocation.args, directory, caller?.shellState.args);
  return parseTaskCalls(spec, spec.tasks, words, choose);
}

/** Returns the context of `call` after its `directories` options, or reports that the directory is unknown. */
function createContext(
  call: LocatedCall,
  directories: CallArgument[],
  subject: string,
): CallContext | undefined {
  const { invocation, shellText, files, report } = call;
  let directory = call.workingDirectory;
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

function resolveTasks(taskCall: TaskCall, call: LocatedCall, choose: Choose): Definition[] {
  const { runner, names, directories, workspaces, files, selection, unknownWords } = taskCall;
  const { invocation, report } = call;
  const subject = [invocation.program, ...invocation.args].map(({ text }) => text).join(" ");
  const isInterpreter = invocation.spec?.interpreter !== undefined;
  if (isInterpreter && /\/|\.[cm]?[jt]sx?$/.test(names[0]?.text ?? "")) return [];
  // Make takes assignments among its goals, and decides for itself.
  const selectors = [...(runner.format === "makefile" ? [] : names), ...workspaces, ...files];
  if (selectors.some(({ text, isKnown }) => !isKnown && !/^[\w-]+=/.test(text))) {
    report("script-computed", subject);
    return [];
  }
  const context = createContext(call, directories, subject);
  if (!context) return [];
  // The search must not continue in the ancestors of a directory that does not exist.
  if (!call.files.isDirectory(context.cwd)) {
    if (selection !== "bare" || runner.format !== "package-json" || names.length > 0)
      report("script-missing", call.files.getDisplayPath(context.cwd));
    return [];
  }
  const startDirectory = call.files.resolvePath("", call.workingDirectory ?? context.cwd);
  const pinnedSettings = new Set<string>();
  const recordSetting = (text: string): void => void pinnedSettings.add(text);
  const taskContext = { ...context, startDirectory, choose, recordSetting };
  const definitions = TASK_RESOLVERS[runner.format](taskCall, taskContext);
  call.pins.addTaskCall(taskCall, definitions, [...pinnedSettings], taskContext);
  const settings = [...context.variables.keys()].filter((name) => runner.settingVariables?.test(name));
  const [unknownWord] = [...unknownWords, ...settings];
  if (unknownWord && (definitions.length > 0 || (selection !== "lifecycle" && !isInterpreter)))
    report("task-not-understood", unknownWord);
  return definitions;
}

function resolveFileOperand(
  { word, role, language, args, isStandardInput }: FileOperand,
  call: LocatedCall,
): Definition[] {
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
  if (isAnalyzed && (!alternatives || call.workingDirectory === undefined)) return [];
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
    text.includes("*") &&
    (role === "test" || !(word.isStatic && word.fragments.every(({ quoted }) => quoted)));
  return alternatives.flatMap((text) => {
    const directories = resolveArguments(shellText, directoryWords, call.directory);
    if (text.startsWith("/") && call.workingDirectory === undefined)
      directories.push({ text: getParentDirectory(text), isKnown: true });
    // A module is usually installed, and then does not depend on the directory.
    if (role === "module" && call.workingDirectory === undefined) return [];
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
    // A project's test script runs all of its tests, which change too often to be shown and pinned.
    const isTestSuite =
      role === "test" &&
      (files.isDirectory(toAbsolutePath(context.cwd, text)) ||
        (text.includes("*") && (caller !== undefined || paths.length > MAX_TEST_FILES)));
    if (isTestSuite) {
      report("tests-not-followed", text);
      return [];
    }
    if (isOptional && role === "script" && files.isDirectory(toAbsolutePath(context.cwd, text))) return [];
    const callArguments = resolveArguments(shellText, args, call.directory, caller?.shellState.args);
    const definitions = paths.flatMap((path) =>
      resolveScriptFile(
        { path, language, args: callArguments, isOptional, isKnownProgram: invocation.spec !== undefined },
        context,
      ),
    );
    for (const definition of definitions) definition.isTest = role === "test";
    if (isStandardInput)
      for (const { shellState } of definitions)
        Object.assign(shellState, { programPath: invocation.program.text, sourcePath: undefined });
    if (invocation.name === "source" && role === "script")
      for (const { shellState } of definitions) {
        shellState.programPath = caller?.shellState.programPath;
        if (args.length === 0) shellState.args = caller?.shellState.args;
      }
    return definitions;
  });
}

/** Returns the command that a wrapper script runs with `exec "$@"`, if its arguments are known. */
function resolveForwardedCommand(call: LocatedCall, caller: Definition): Definition[] {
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
