import { recordEffects } from "../../analysis/effects/effects.ts";
import { getEmbeddedCommands } from "../../analysis/effects/search.ts";
import { createNestedScope, POSITIONAL_VARIABLE, type Scope } from "../../analysis/graph/data-flow-graph.ts";
import {
  createStream,
  type FlowNode,
  getPlaceholder,
  type Invocation,
  type ShellWord,
} from "../../analysis/graph/model.ts";
import { getEnclosingSpan, joinWords, sliceWord, splitWord } from "../../analysis/graph/shell-words.ts";
import { resolveStaticText, resolveStaticWord } from "../../analysis/graph/static-text.ts";
import { attachSpan, createFinding } from "../../findings/finding.ts";
import {
  getInnermostCommand,
  getOptionValues,
  hasOption,
  parseCommandLine,
} from "../../programs/command-line.ts";
import { getLaunchedCommand, getLaunchedProgramName } from "../../programs/launched-commands.ts";
import { hasBehavior, SUPPLIED_OPERAND } from "../../programs/conditions.ts";
import type { Interpreter, Wrapper } from "../../programs/program-spec.ts";
import { findProgramSpec, normalizeProgramName } from "../../programs/registry.ts";
import { findWrappedCommand } from "../../programs/unknown-wrappers.ts";
import { getWildcardSource } from "../../text/wildcards.ts";
import { type CodeSource, findCodeSource } from "./code-sources.ts";
import { recordBuiltinEffects, recordAssignmentWord, recordCodeAfterPrefix } from "./builtins.ts";
import { recordCodeExecution, walkQueries } from "./nested-scripts.ts";
import { enterLocation } from "./locations.ts";

const STANDARD_INPUT = /^(?:-|\/dev\/stdin|\/dev\/fd\/\d+|\/proc\/self\/fd\/\d+)$/;
const SHELL_VARIABLE = /^\$(?:SHELL|BASH|\{(?:SHELL|BASH)(?::?-[\w/]+)?\})$/;
const MAX_CANDIDATES = 4;

/** Records a simple command and, recursively, the commands that it executes. */
export function recordInvocation(words: ShellWord[], scope: Scope, argumentSource?: FlowNode): void {
  const { graph, stdin } = scope;
  const [program] = words;
  if (!program) return;
  const { start, end } = getEnclosingSpan(words, program);
  const args = words.slice(1);
  if (scope.depth > 0 && !graph.consumeBudget(words.length, scope.depth, { start, end })) return;
  if (program.fragments[0]?.kind === "pattern" && /^\{[^{}]*,[^{}]*\}$/.test(program.text))
    return recordInvocation(
      [...splitWord(program, /[^{},]+/g), ...args],
      createNestedScope(scope),
      argumentSource,
    );

  const name = getLaunchedProgramName(program.text);
  const spec = findProgramSpec(SHELL_VARIABLE.test(program.text) ? "sh" : name);
  const { directoryChange } = graph;
  const { commands, subcommands, tokens, options, operands } = parseCommandLine(spec, args, sliceWord);
  // V8 builds an object several times slower if it has a spread before further properties.
  const invocation: Invocation = {
    spec,
    args,
    commands,
    subcommands,
    tokens,
    options,
    operands,
    kind: "call",
    start,
    end,
    program,
    name,
    stdin,
    inputs: [],
    argumentSource,
    isOnRemoteHost: scope.isOnRemoteHost,
    parent: scope.parent,
    directoryChange,
  };
  graph.invocations.push(invocation);
  if (program.isStatic) graph.recordToken?.(program, "program");
  for (const word of args) {
    const file = graph.findWrittenFile(word);
    if (file) invocation.inputs.push(file);
  }
  const outputCount = scope.output.from.length;
  resolveProgram(invocation, scope);
  recordBuiltinEffects(invocation, scope);
  recordCommandSettings(invocation, scope);
  const restoreLocation = enterLocation(invocation, graph);
  const innerScope = { ...scope, parent: invocation };
  recordExecutedCode(invocation, innerScope);
  const launchedCommand = getLaunchedCommand(name, invocation);
  if (launchedCommand.length > 0)
    recordInvocation(launchedCommand, createNestedScope(innerScope), argumentSource);
  if (graph.invocations.at(-1) === invocation) recordUndeclaredCommand(invocation, innerScope);
  // A wrapper's output is that of the wrapped command.
  if (scope.output.from.length === outputCount) scope.output.from.push(invocation);
  for (const command of getEmbeddedCommands(invocation))
    recordInvocation(command, createNestedScope(scope), invocation);
  restoreLocation();
  recordEffects(invocation, graph);
}

/** Records a known command in the arguments of an unknown program or a script file, which may well run it. */
function recordUndeclaredCommand(invocation: Invocation, scope: Scope): void {
  const { spec, name, program, args, operands, argumentSource } = invocation;
  const runsScriptFile = spec?.interpreter && /\.\w+$/.test(operands[0]?.text ?? "");
  if ((spec && !runsScriptFile) || scope.graph.functions.has(program.text)) return;
  const wrapped = findWrappedCommand(name, spec ? operands.slice(1) : args);
  if (!wrapped) return;
  invocation.isUndeclaredWrapper = true;
  // What the wrapper prints is unknown, and may or may not include the command's output.
  scope.output.from.push(invocation);
  if ("script" in wrapped) recordCodeExecution(wrapped.script, "argument", invocation, scope);
  else recordInvocation(wrapped.words, createNestedScope(scope), argumentSource);
}

/** Resolves a program that is a function, a variable, or a file that the script wrote. */
function resolveProgram(invocation: Invocation, scope: Scope): void {
  const { graph } = scope;
  const { program } = invocation;
  const shellFunction = graph.functions.get(program.text);
  if (shellFunction) {
    invocation.inputs.push(shellFunction.output);
    if (invocation.stdin) shellFunction.input.from.push(invocation.stdin);
    graph.getVariable(POSITIONAL_VARIABLE).from.push(createStream(invocation.args));
  }
  if (program.text.includes("/") && graph.findWrittenFile(program))
    recordFileExecution(program, invocation, scope, undefined);
  const isPattern =
    program.text.length > 2 && program.fragments.some((fragment) => fragment.kind === "pattern");
  const isSupplied = program.text === getPlaceholder(invocation);
  if (program.isStatic && !isPattern && !isSupplied) return;

  const resolved = resolveStaticWord(program, graph);
  const complete = resolved.complete && resolved.texts.length <= MAX_CANDIDATES;
  const code = isSupplied ? invocation.argumentSource! : program;
  graph.executions.push({
    code,
    span: program,
    executor: undefined,
    via: "program",
    language: "shell",
    texts: resolved.texts,
    complete,
  });
  for (const text of resolved.texts.slice(-MAX_CANDIDATES))
    if (text.isStatic && graph.consumeBudget(text.text.length, scope.depth, invocation))
      recordInvocation(
        [...splitWord(text, /\S+/g), ...invocation.args],
        createNestedScope(scope),
        invocation.argumentSource,
      );
}

/** Records the commands in settings such as `git -c core.pager=…` and `ssh -o ProxyCommand=…`. */
function recordCommandSettings(invocation: Invocation, scope: Scope): void {
  const settings = invocation.spec?.commandSettings;
  if (!settings || !hasOption(invocation, settings.options)) return;
  const prefix = new RegExp(
    `^(?:${settings.prefixes.map((pattern) => getWildcardSource(pattern, "[^=]+")).join("|")})`,
    "i",
  );
  for (const word of getOptionValues(invocation, settings.options))
    recordCodeAfterPrefix(prefix, word, invocation, scope);
}

function recordExecutedCode(invocation: Invocation, scope: Scope): void {
  const { interpreter, wraps } = getInnermostCommand(invocation);
  if (hasBehavior(invocation, "queries-database")) walkQueries(invocation, scope);
  const source = findCodeSource(invocation);
  if (source) recordCodeSource(source, invocation, scope);
  else if (interpreter?.language === "shell") recordShellCode(invocation, scope);
  else if (interpreter) recordInterpreterCode(interpreter, invocation, scope);
  else if (wraps)
    recordWrappedCommand(
      wraps,
      invocation,
      wraps.contactsRemoteHost ? { ...scope, isOnRemoteHost: true } : scope,
    );
}

function recordCodeSource(
  { language, code, file, isEncoded }: CodeSource,
  invocation: Invocation,
  scope: Scope,
): void {
  if (isEncoded) scope.graph.code.findings.push(attachSpan(createFinding("decode-and-run"), invocation));
  if (code) recordCodeExecution(code, "argument", invocation, scope, language);
  else if (file) recordFileExecution(file, invocation, scope, language);
  else recordInputExecution(invocation, scope, language);
}

function recordShellCode(invocation: Invocation, scope: Scope): void {
  const [first, ...rest] = invocation.operands;
  const positional = scope.graph.getVariable(POSITIONAL_VARIABLE);
  if (rest.length > 0) positional.from.push(createStream(rest));
  if (invocation.argumentSource) positional.from.push(invocation.argumentSource);
  if (hasOption(invocation, ["-c"])) {
    const positionalWords = rest.length > 0 && !invocation.argumentSource ? rest : undefined;
    if (first) recordCodeExecution(first, "argument", invocation, { ...scope, positionalWords });
    if (invocation.argumentSource) recordSuppliedCode(invocation.argumentSource, first, invocation, scope);
  } else if (first && !hasOption(invocation, ["-s"])) recordFileExecution(first, invocation, scope, "shell");
  else if (!hasOption(invocation, ["--version", "--help"])) recordInputExecution(invocation, scope, "shell");
}

/**
 * Records `code`, which `xargs` or `find` supplies to `sh -c`, as the whole `script`, as a command in it, or as
 * interpolated text.
 */
function recordSuppliedCode(
  code: FlowNode,
  script: ShellWord | undefined,
  invocation: Invocation,
  scope: Scope,
): void {
  const placeholderPrefixes = script?.text.split(getPlaceholder(invocation)!).slice(0, -1) ?? [""];
  if (placeholderPrefixes.some((text) => /(?:^|[;&|\n(]) ?$/.test(text)))
    recordCodeExecution(code, "input", invocation, scope);
  else if (placeholderPrefixes.length > 0)
    scope.graph.executions.push({
      code,
      span: invocation,
      executor: invocation,
      via: "pasted",
      language: "shell",
      texts: [],
      complete: false,
    });
}

function recordInterpreterCode(interpreter: Interpreter, invocation: Invocation, scope: Scope): void {
  const [first] = invocation.operands;
  const code = getOptionValues(invocation, interpreter.codeOptions);
  const files = getOptionValues(invocation, interpreter.fileOptions);
  if (code.length + files.length === 0 && !hasOption(invocation, interpreter.nonExecutingOptions)) {
    if (first && interpreter.firstOperandIsCode) code.push(first);
    else if (first) files.push(first);
    else recordInputExecution(invocation, scope, invocation.name);
  }
  for (const value of code) recordCodeExecution(value, "argument", invocation, scope, invocation.name);
  for (const file of files) recordFileExecution(file, invocation, scope, invocation.name);
}

function recordWrappedCommand(wrapper: Wrapper, invocation: Invocation, scope: Scope): void {
  if (hasOption(invocation, wrapper.nonExecutingOptions)) return;
  for (const word of getOptionValues(invocation, wrapper.environmentOptions))
    recordAssignmentWord(word, scope);
  let operands = getWrappedOperands(wrapper, invocation);
  if (wrapper.acceptsAssignments) {
    const commandIndex = operands.findIndex(
      (word) => word.text !== "-" && !recordAssignmentWord(word, scope),
    );
    operands = commandIndex < 0 ? [] : operands.slice(commandIndex);
  }
  if (recordItemCommands(wrapper, operands, invocation, scope)) return;
  const scripts = [
    ...getOptionValues(invocation, wrapper.scriptOptions),
    ...(wrapper.operands === "scripts" ? operands : []),
  ];
  const takesCommand = wrapper.operands !== "data" && wrapper.operands !== "scripts";
  const words = takesCommand ? [...getOptionValues(invocation, wrapper.programOptions), ...operands] : [];
  if (scripts.length === 0 && words.length === 0)
    return wrapper.startsShell && recordInputExecution(invocation, scope, "shell");

  const usesShell = wrapper.operands !== "command";
  const { placeholderOptions } = wrapper;
  if (placeholderOptions && invocation.stdin) scope.graph.evaluated.push(invocation.stdin);
  if (placeholderOptions && !(usesShell && words.some(({ text }) => /[\s;&|]/.test(text)))) {
    const placeholder = getOptionValues(invocation, [...placeholderOptions, "--replace"])[0]?.text;
    const argumentSource = { ...createStream(invocation.stdin && [invocation.stdin]), placeholder };
    recordInvocation(words, { ...createNestedScope(scope), stdin: undefined }, argumentSource);
  } else if (scripts.length > 0 || usesShell) {
    if (wrapper.operands === "script") recordUnjoinedCommand(words, scope);
    // The words after `env -S '…'` continue its command.
    const tail = wrapper.operands === "first-is-script" ? words.slice(0, 1) : words;
    const last = joinWords([...scripts.slice(-1), ...tail], " ")!;
    if (last.text !== "-")
      for (const code of [...scripts.slice(0, -1), last])
        recordCodeExecution(code, "argument", invocation, scope);
  } else recordInvocation(words, createNestedScope(scope), invocation.argumentSource);
}

/**
 * Joining `words` into a script drops their quotes, which cuts the script of `watch sh -c 'a b'` to `a`. With an option
 * such as `watch -x` or `parallel -q` the quotes hold, so that reading is recorded too.
 */
function recordUnjoinedCommand(words: ShellWord[], scope: Scope): void {
  const hasQuotedScript = words.some(
    ({ text }, index) => /^-\w*c$/.test(words[index - 1]?.text ?? "") && /^[^"'\s]+\s/.test(text),
  );
  if (!hasQuotedScript || /\s/.test(words[0]!.text) || words.some(({ isReparsed }) => isReparsed)) return;
  recordInvocation(words, createNestedScope(scope));
  // A reparsed word would not be parsed again as part of the joined script.
  for (const word of words) word.isReparsed = false;
}

/** Records the command of each item in `parallel COMMAND ::: ITEM…`. Returns false if `operands` has another form. */
function recordItemCommands(
  { itemSeparator }: Wrapper,
  operands: ShellWord[],
  invocation: Invocation,
  scope: Scope,
): boolean {
  const separatorIndex = itemSeparator ? operands.findIndex(({ text }) => text === itemSeparator) : -1;
  const command = operands.slice(0, Math.max(0, separatorIndex));
  if (separatorIndex < 0 || command.some(({ text }) => /[\s;&|]/.test(text))) return false;
  const items = operands.slice(separatorIndex).filter(({ text }) => text !== itemSeparator);
  const commandLength = command.reduce((sum, { text }) => sum + text.length, 0);
  const isPlaceholder = ({ text }: ShellWord): boolean => text === SUPPLIED_OPERAND;
  const substituteItem = (item: ShellWord): ShellWord[] =>
    command.some(isPlaceholder)
      ? command.map((word) => (isPlaceholder(word) ? item : word))
      : [...command, item];
  for (const item of items) {
    if (command.every(isPlaceholder)) recordCodeExecution(item, "argument", invocation, scope);
    else if (scope.graph.consumeBudget(commandLength, 0, invocation))
      recordInvocation(substituteItem(item), createNestedScope(scope));
  }
  return true;
}

function getWrappedOperands(
  { afterDoubleDash, skippedOperandCount }: Wrapper,
  { args, operands }: Invocation,
): ShellWord[] {
  const dashIndex = afterDoubleDash ? args.findIndex(({ text }) => text === "--") : -1;
  return dashIndex < 0 ? operands.slice(skippedOperandCount) : args.slice(dashIndex + 1);
}

function recordInputExecution(invocation: Invocation, scope: Scope, language: string): void {
  if (invocation.stdin)
    recordCodeExecution(invocation.stdin, "input", invocation, { ...scope, stdin: undefined }, language);
}

/** Records the execution of the file at `path`. If `language` is undefined, the shebang determines it. */
function recordFileExecution(
  path: ShellWord,
  invocation: Invocation,
  scope: Scope,
  language: string | undefined,
): void {
  if (STANDARD_INPUT.test(path.text)) return recordInputExecution(invocation, scope, language ?? "shell");
  const { graph } = scope;
  const content = graph.readFile(path);
  const isSubstitution = path.text.startsWith("<(");
  if (!isSubstitution)
    graph.targets.push({
      access: "read",
      value: path,
      invocation,
      directoryChange: invocation.directoryChange,
    });
  const firstLine = language ? "" : (resolveStaticText(content, graph, invocation).texts[0]?.text ?? "");
  const interpreterName = normalizeProgramName(/^#! ?(?:\S*env )?(\S+)/.exec(firstLine)?.[1] ?? "sh");
  recordCodeExecution(
    content,
    isSubstitution ? "input" : "file",
    invocation,
    scope,
    language ??
      (findProgramSpec(interpreterName)?.interpreter?.language === "shell" ? "shell" : interpreterName),
  );
}
