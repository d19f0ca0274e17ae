// Reduces a command of a program whose spec declares forms.
import { isTestPath } from "../programs/forms/test-paths.ts";
import { BODY_FIELD, TEXT, UNSPECIFIC_FIX_TASK } from "../programs/forms/values.ts";
import { findProgramSpec, listForms } from "../programs/registry.ts";
import type { CommandForm } from "../programs/rule-spec.ts";
import { mayStartCommand } from "../programs/started-commands.ts";
import { getParentPath, toRelativePath } from "../text/paths.ts";
import { type CommandShape, NUMBER_PLACEHOLDER, rejectCommand, type Variation } from "./command-shape.ts";
import { type FormArguments, type FormToken, parseFormArguments } from "./form-arguments.ts";
import type { LaunchedTool } from "./launchers.ts";
import { isProjectOperand, listGlobMatches, pathExists, TEST_SELECTOR } from "./project-paths.ts";
import { joinPath, type ResolvedCommand } from "./resolved-commands.ts";
import { isStorableOperand, isStorableOptionName, isStorableOptionValue } from "./stored-words.ts";

/** A name with a file extension could be a deleted file, which `git checkout` would restore. */
const BRANCH_PATTERN = /^(?!.*\.\.|.*\.[a-z]+$)\w[\w./-]*$/;

/** Returns undefined if no form applies to `tool`. */
export function buildFormShape(tool: LaunchedTool, hasInput: boolean): CommandShape | undefined {
  const { program, args } = tool.command;
  for (const form of listForms(program)) {
    if (tool.ecosystem && tool.ecosystem !== form.ecosystem) continue;
    // Without `splitsClusters`, `-toolexec` or `-tu` is one option, and not `-t` with a value.
    const splitsClusters =
      findProgramSpec(program)?.syntax !== "words" && !form.forwardsArguments && form.ecosystem !== "node";
    const parsed = parseFormArguments(form, args, splitsClusters);
    if (!parsed) continue;
    if (hasInput && !form.acceptsInput) return rejectCommand(`${program} is given input`, form.rule);
    return reduceArguments(form, parsed, tool);
  }
  return undefined;
}

function reduceArguments(
  form: CommandForm,
  { verbWords, tokens }: FormArguments,
  { command, leadingWords }: LaunchedTool,
): CommandShape {
  const varyingOperands = tokens.filter(
    (token) => token.type === "operand" && isVaryingOperand(form, token, tokens, command),
  );
  const globCount = varyingOperands.filter(
    (token) => "index" in token && command.globs?.includes(token.index),
  ).length;
  if (globCount !== (command.globs?.length ?? 0))
    return rejectCommand("a glob may match something other than the project's files", form.rule);

  const words = [...leadingWords, ...verbWords];
  let problem: string | undefined;
  let isStorable = true;
  for (const token of tokens) {
    if (varyingOperands.includes(token)) continue;
    if (token.type === "operand") {
      const text = form.variesNumbers
        ? token.text.replaceAll(/(?<=^|(?:pulls|issues|comments)\/)\d+(?=\/|$)/g, NUMBER_PLACEHOLDER)
        : token.text;
      words.push(text);
      problem ??= `it does not cover the argument ${token.text}`;
      isStorable &&= isStorableOperand(token.text, [], command);
    } else if (token.type === "varying") {
      if (token.path !== undefined && !isProjectOperand(token.path, command, "read"))
        return rejectCommand(`${token.path} is not one of the project's ordinary files`, form.rule);
      // These change the meaning of the operands, or select the form, so a pattern must not let them be dropped.
      if (isStoredWithPattern(form, token.name, tokens, varyingOperands)) words.push(token.name);
    } else if (token.type === "preview") words.push(token.name);
    else {
      const { name, value, isAttached } = token;
      words.push(...(value === undefined ? [name] : isAttached ? [`${name}=${value}`] : [name, value]));
      problem ??= `it does not cover the option ${name}`;
      isStorable &&=
        isStorableOptionName(name) && (value === undefined || isStorableOptionValue(name, value, command));
    }
  }
  if (problem && mayStartCommand(findProgramSpec(command.program), command.args)) isStorable = false;
  const excess = problem ?? findTaskExcess(form, verbWords, tokens, command);
  return {
    namedRule: excess ? undefined : form.rule,
    isPreview: tokens.some(({ type }) => type === "preview"),
    words: isStorable ? words : undefined,
    variations: listVariations(form, problem === undefined),
    relatedRule: form.rule,
    problem: excess,
  };
}

/** Returns one clause if the task that `command` starts does more than the rule of `form` says. */
function findTaskExcess(
  { rule, task }: CommandForm,
  verbWords: string[],
  tokens: FormToken[],
  command: ResolvedCommand,
): string | undefined {
  if (rule !== "tasks" && rule !== "format") return undefined;
  const { taskReview = {} } = command;
  const excess = taskReview.excess ?? findForeignManifest(command);
  if (excess !== undefined || rule === "tasks") return excess;
  if (taskReview.isFollowed || !task) return taskReview.formatExcess;
  const names = [...verbWords, ...tokens.flatMap((token) => (token.type === "operand" ? token.text : []))];
  const name = names.find((word) => UNSPECIFIC_FIX_TASK.test(word));
  return name && `${name} is not known to be a formatter`;
}

/** Returns one clause if the nearest of the program's `manifestNames` is outside the project. */
function findForeignManifest({ program, cwd, workspace }: ResolvedCommand): string | undefined {
  const names = findProgramSpec(program)?.rules?.manifestNames ?? [];
  for (
    let directory = cwd;
    names.length > 0 && directory.includes("/");
    directory = getParentPath(directory)
  ) {
    const path = names.map((name) => `${directory}/${name}`).find((other) => workspace.disk.exists(other));
    if (path) return workspace.contains(path) ? undefined : `${path} is outside the project`;
  }
  return undefined;
}

function isStoredWithPattern(
  form: CommandForm,
  name: string,
  tokens: FormToken[],
  varyingOperands: FormToken[],
): boolean {
  if (name !== "--") return form.withOption?.split(" ").includes(name) ?? false;
  return tokens.some(
    (token) => token.type === "fixed" || (token.type === "operand" && !varyingOperands.includes(token)),
  );
}

function isVaryingOperand(
  form: CommandForm,
  { text, index }: { text: string; index: number },
  tokens: FormToken[],
  command: ResolvedCommand,
): boolean {
  const { operands, rule } = form;
  const isGlob = command.globs?.includes(index) ?? false;
  if (operands === "paths" || operands === "existing-paths") {
    const access = rule === "tasks" || rule === "commit" ? "read" : "write";
    const paths = isGlob ? listGlobMatches(text, command) : [];
    if (!paths || (operands === "existing-paths" && !pathExists(text, command))) return false;
    return (
      [text, ...paths].every((path) => isProjectOperand(path, command, access)) &&
      (isGlob && paths.length > 0 ? paths : [text]).every((path) => runsOnlyTests(form, path, command))
    );
  }
  // With an unknown option, an operand that is a name may mean something else.
  if (isGlob || !operands || tokens.some(({ type }) => type === "fixed")) return false;
  if (operands !== "branches")
    return tokens.every((token) => token.type !== "operand" || operands.test(token.text));
  const isOnlyOperand = tokens.every((token) =>
    token.type === "operand" ? token.index === index : token.name !== "--",
  );
  return (
    isOnlyOperand &&
    BRANCH_PATTERN.test(text) &&
    !pathExists(text, command) &&
    !namesOtherThanBranch(text, command)
  );
}

/** Given such a name, `git checkout` restores a deleted file or directory, or detaches `HEAD` at a tag or commit. */
function namesOtherThanBranch(name: string, { cwd, workspace }: ResolvedCommand): boolean {
  const repository = workspace.disk.findRepository(cwd, workspace.home);
  if (typeof repository === "string" || repository.resolveRevision(`refs/heads/${name}`)) return false;
  const path = toRelativePath(joinPath(cwd, name), repository.rootPath).replace(/\/+$/, "");
  return repository.isTracked(path) === true || repository.resolveRevision(name) !== undefined;
}

/** Whether a test runner that is given `operand` executes nothing but tests. */
function runsOnlyTests(
  { testOperands, forwardsArguments }: CommandForm,
  operand: string,
  command: ResolvedCommand,
): boolean {
  const { cwd, workspace, taskReview } = command;
  const kind = (forwardsArguments && testOperands && taskReview?.testOperands) || testOperands;
  if (kind === undefined || kind === "filters") return true;
  const path = operand.replace(TEST_SELECTOR, "");
  const realPath = workspace.resolve(joinPath(cwd, path)) ?? joinPath(cwd, path);
  if (realPath !== workspace.root && isTestPath(toRelativePath(realPath, workspace.root))) return true;
  // A word that names nothing, and is not spelled as a file or a glob is, can only be a filter.
  return (
    kind === "searched" &&
    (pathExists(path, command) ? workspace.disk.isDirectory(realPath) : !/[*?{]|\.\w+$/.test(path))
  );
}

function listVariations(
  { operands, switches, values = {} }: CommandForm,
  isFullyDeclared: boolean,
): Variation[] {
  const variations: Variation[] = [];
  if (operands === "paths" || operands === "existing-paths") variations.push("paths");
  else if (operands && isFullyDeclared) variations.push("names");
  if (Object.values(values).some((value) => value === TEXT || value === BODY_FIELD)) variations.push("text");
  if (switches) variations.push("options");
  return variations;
}
