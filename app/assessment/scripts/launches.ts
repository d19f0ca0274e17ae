import { getInnermostCommand, getOptionValues, hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { CodeExecution, FlowNode, Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { type DefinitionFiles, findDefinitionFiles } from "../../programs/specs/definition-files.ts";
import { UNFOLLOWED_RUNNERS } from "../../programs/task-runner.ts";
import { MAX_DEPTH } from "./definition.ts";
import { getInterpreterLanguage } from "./script-file.ts";

/** A file that an invocation runs. */
export interface FileOperand {
  word: ShellWord;
  /** `program`: it is executed directly. `module`: `word` is a Python module. `preload`: it may be a package. `test`: it may be a pattern. */
  role: "program" | "script" | "module" | "preload" | "test";
  language?: string;
  args: ShellWord[];
  /** The interpreter reads it from standard input, so `$0` is not its path. */
  isStandardInput?: boolean;
}

const STANDARD_INPUT = /^(?:-|\/dev\/stdin|\/dev\/fd\/\d+)$|^<\(/;
/** The shorthand of concurrently, as in `npm:build`. */
export const SCRIPT_SHORTHAND = /^(?:npm|pnpm|yarn|bun):(.+)/;
/** A file that Windows finds without a slash in its path. */
export const WINDOWS_SCRIPT = /\.(?:bat|cmd|ps1)$/i;

const executionIndexes = new WeakMap<DataFlowGraph, Map<Invocation | undefined, CodeExecution[]>>();

export function mayStartScript(invocation: Invocation, graph: DataFlowGraph): boolean {
  const { spec, program } = invocation;
  return (
    spec?.tasks !== undefined ||
    isUnfollowedRunner(invocation) ||
    SCRIPT_SHORTHAND.test(program.text) ||
    listFileOperands(invocation, graph).length > 0
  );
}

/** Returns the files that decide what `invocation` runs, and that are pinned but not followed. */
export function findPinnedFiles({ name, args, location }: Invocation): DefinitionFiles | undefined {
  const isQuery = args.length === 1 && /^(?:--help|--version|-V)$/.test(args[0]!.text);
  if (isQuery || location === "remote") return undefined;
  return findDefinitionFiles(
    name,
    args.map(({ text }) => text),
  );
}

/** Whether `invocation` may run a task that the project defines in a format that is not read. */
export function isUnfollowedRunner({ name, args, subcommands, operands }: Invocation): boolean {
  if (!UNFOLLOWED_RUNNERS.has(name) || args.some(({ text }) => /^--(?:help|version)$/.test(text)))
    return false;
  // After `pdm run`, a name that is no known program may be a task.
  return findProgramSpec(name)?.subcommands?.some(({ wraps }) => wraps)
    ? subcommands.length > 0 && operands.length > 0 && !findProgramSpec(operands[0]!.text)
    : true;
}

function getExecutions(invocation: Invocation, graph: DataFlowGraph): CodeExecution[] {
  let index = executionIndexes.get(graph);
  if (!index) {
    index = new Map();
    for (const execution of graph.executions) {
      if (!index.has(execution.executor)) index.set(execution.executor, []);
      index.get(execution.executor)!.push(execution);
    }
    executionIndexes.set(graph, index);
  }
  return index.get(invocation) ?? [];
}

/** Lists the wrappers and interpreters around `invocation`, outermost first. */
export function listParents({ parent }: Invocation): Invocation[] {
  return parent ? [...listParents(parent), parent] : [];
}

/** Returns the wrapper, such as `ssh`, that runs `invocation` on another file system. */
export function findRemoteWrapper(invocation: Invocation): Invocation | undefined {
  return listParents(invocation).find((parent) => {
    const { wraps } = getInnermostCommand(parent);
    return wraps?.contactsRemoteHost ?? hasBehavior(parent, "runs-in-other-file-system");
  });
}

export function listFileOperands(invocation: Invocation, graph: DataFlowGraph): FileOperand[] {
  const { program, args, parent } = invocation;
  const operands = listInterpretedFiles(invocation, graph);
  if (program.text.includes("/") || (!invocation.spec && WINDOWS_SCRIPT.test(program.text)))
    operands.unshift({ word: program, role: "program", args });
  // `uv run x.py` needs no interpreter and no slash.
  else if (parent && program.text.endsWith(".py"))
    operands.push({ word: program, role: "script", language: "python", args });
  if (hasBehavior(invocation, "queries-database")) {
    const words = [
      ...getOptionValues(invocation, getInnermostCommand(invocation).sqlFileOptions),
      ...listInputFiles(invocation.stdin).filter(({ text }) => !/\.(?:js|csv|tsv|json|txt|gz)$/.test(text)),
    ];
    for (const word of words) operands.push({ word, role: "script", language: "sql", args: [] });
  }
  return operands.filter(({ word }) => !STANDARD_INPUT.test(word.text));
}

function listInterpretedFiles(invocation: Invocation, graph: DataFlowGraph): FileOperand[] {
  const { interpreter } = getInnermostCommand(invocation);
  if (!interpreter || hasOption(invocation, interpreter.syntaxCheckOptions)) return [];
  const language = interpreter.language === "shell" ? "bash" : getInterpreterLanguage(invocation.name);
  const createOperand = (word: ShellWord, role: FileOperand["role"]): FileOperand => ({
    word,
    role,
    language,
    args: invocation.operands.filter((operand) => operand !== word),
    isStandardInput: role === "script" && !invocation.args.includes(word) && invocation.name !== "source",
  });
  const scripts = getExecutions(invocation, graph).flatMap(({ via, code }) =>
    via === "file" || via === "input" ? listInputFiles(code) : [],
  );
  // In `tsx watch x.ts`, the first operand is a mode.
  const [first, second] = invocation.operands;
  if (first && second && scripts[0] === first && first.text === "watch") scripts[0] = second;
  return [
    ...getOptionValues(invocation, interpreter.preloadOptions).map((word) => createOperand(word, "preload")),
    ...getOptionValues(invocation, interpreter.moduleOptions).map((word) => createOperand(word, "module")),
    ...(hasOption(invocation, interpreter.testOptions) ? invocation.operands : [])
      .filter(({ text }) => !text.startsWith("-"))
      .map((word) => ({ ...createOperand(word, "test"), args: [] })),
    ...scripts.filter((word) => word !== invocation.program).map((word) => createOperand(word, "script")),
  ];
}

/** Lists the files whose content `flow` carries, through a redirection or `cat`. */
export function listInputFiles(flow: FlowNode | undefined, depth = 0): ShellWord[] {
  if (!flow || flow.kind === "value" || depth > 4) return [];
  if (flow.kind === "call") return flow.name === "cat" ? flow.operands : [];
  return flow.path
    ? [flow.path]
    : flow.from.slice(0, MAX_DEPTH).flatMap((node) => listInputFiles(node, depth + 1));
}
