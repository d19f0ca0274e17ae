import { type Grammar, parseArguments } from "../../programs/argument-parser.ts";
import type { OptionNames, ProgramSpec } from "../../programs/program-spec.ts";
import type { TaskRunner } from "../../programs/task-runner.ts";
import type { CallArgument } from "./definition.ts";

/** The tasks that a command line selects. */
export interface TaskCall {
  runner: TaskRunner;
  /** `named` follows a run verb. A `bare` name may turn out to be a program or file. `lifecycle` scripts are optional. */
  selection: "named" | "bare" | "lifecycle";
  /** Empty if the default task is meant. */
  names: CallArgument[];
  args: CallArgument[];
  /** Each is relative to the one before. */
  directories: CallArgument[];
  files: CallArgument[];
  workspaces: CallArgument[];
  selectsAllWorkspaces: boolean;
  selectsRoot: boolean;
  skipsHooks: boolean;
  isDryRun: boolean;
}

/** Returns the tasks that `words` select, or undefined if the command does something else. */
export function parseTaskCall(
  spec: ProgramSpec,
  runner: TaskRunner,
  words: CallArgument[],
): TaskCall | undefined {
  const reader = new OperandReader(spec, runner, words);
  const workspaces: CallArgument[] = [];
  let selectsAllWorkspaces = false;
  let first = reader.readOperand();
  for (; first; first = reader.readOperand()) {
    if (runner.allWorkspacesVerbs?.includes(first.text)) selectsAllWorkspaces = true;
    else if (runner.workspaceVerbs?.includes(first.text)) workspaces.push(reader.readOperand() ?? first);
    else break;
  }
  const hasFilter = reader.hasOption(runner.workspaceOptions) && runner.optionsEndAtName === true;
  const selected = selectNames(runner, first, reader, hasFilter && spec.interpreter !== undefined);
  if (!selected || reader.hasOption(runner.nonExecutingOptions)) return undefined;
  workspaces.push(...reader.getValues(runner.workspaceOptions));
  return {
    runner,
    ...selected,
    directories: reader.getValues(runner.directoryOptions),
    files: reader.getValues(runner.fileOptions),
    workspaces,
    selectsAllWorkspaces:
      selectsAllWorkspaces || runner.defaultsToAllWorkspaces || reader.hasOption(runner.allWorkspacesOptions),
    selectsRoot: reader.hasOption(runner.rootOptions),
    skipsHooks: reader.hasOption(runner.skipHooksOptions),
    isDryRun: reader.hasOption(runner.dryRunOptions),
  };
}

/** With `prefersScript`, a script takes precedence over a reserved verb, as in `bun --filter web build`. */
function selectNames(
  runner: TaskRunner,
  first: CallArgument | undefined,
  reader: OperandReader,
  prefersScript: boolean,
): Pick<TaskCall, "selection" | "names" | "args"> | undefined {
  const verb = first?.text ?? runner.defaultVerb ?? "";
  const findScripts = (table: TaskRunner["shorthands"] = {}): CallArgument[] | undefined =>
    Object.hasOwn(table, verb) ? table[verb]!.map((text) => ({ text, isKnown: true })) : undefined;
  const optionNames = reader.getValues(runner.nameOptions);
  if (optionNames.length > 0)
    return { selection: "named", names: optionNames, args: first ? [first, ...reader.readRest()] : [] };
  const shorthandNames = findScripts(runner.shorthands);
  if (shorthandNames) return { selection: "named", names: shorthandNames, args: reader.readRest() };
  const lifecycleNames = findScripts(runner.lifecycles);
  if (lifecycleNames) {
    const operand = reader.readOperand();
    const addsPackages = operand !== undefined && lifecycleNames.some(({ text }) => text === "install");
    return addsPackages ? undefined : { selection: "lifecycle", names: lifecycleNames, args: [] };
  }
  const hasRunVerb = runner.runVerbs?.includes(verb);
  if (!hasRunVerb && (!runner.reservedVerbs || (runner.reservedVerbs.includes(verb) && !prefersScript)))
    return undefined;
  const name = hasRunVerb ? reader.readOperand() : first;
  const selection = hasRunVerb ? "named" : "bare";
  if (!name) return { selection, names: [], args: [] };
  const rest = reader.readRest();
  return runner.takesSeveralNames
    ? { selection, names: [name, ...rest], args: [] }
    : { selection, names: [name], args: rest };
}

/** Reads operands one at a time, since the options after a task's name may belong to the task. */
class OperandReader {
  readonly #grammar: Grammar;
  readonly #options: { name: string; value?: CallArgument }[] = [];
  #remaining: CallArgument[];

  constructor(spec: ProgramSpec, runner: TaskRunner, words: CallArgument[]) {
    const { valueOptions, nameOptions, directoryOptions, fileOptions, workspaceOptions } = runner;
    this.#grammar = {
      syntax: "getopt",
      valueOptions: new Set(
        [
          spec.valueOptions,
          valueOptions,
          nameOptions,
          directoryOptions,
          fileOptions,
          workspaceOptions,
        ].flatMap((names) => names ?? []),
      ),
      switches: new Set(runner.allWorkspacesOptions),
      leadingOperandCount: runner.optionsEndAtName ? 0 : undefined,
    };
    this.#remaining = runner.optionsEndAtName ? words : this.#parseOptions(words);
  }

  readOperand(): CallArgument | undefined {
    if (this.#grammar.leadingOperandCount === 0) this.#remaining = this.#parseOptions(this.#remaining);
    return this.#remaining.shift();
  }

  readRest(): CallArgument[] {
    return this.#remaining.slice(Number(this.#remaining[0]?.text === "--"));
  }

  hasOption(names: OptionNames = []): boolean {
    return this.#options.some(({ name, value }) => names.includes(name) && value?.text !== "false");
  }

  getValues(names: OptionNames = []): CallArgument[] {
    return this.#options.flatMap(({ name, value }) => (names.includes(name) && value) || []);
  }

  /** Records the options in `words`, and returns the operands. */
  #parseOptions(words: CallArgument[]): CallArgument[] {
    const { tokens } = parseArguments(words, this.#grammar, (word, start) => ({
      ...word,
      text: word.text.slice(start),
    }));
    this.#options.push(...tokens.filter((token) => token.type === "option"));
    return tokens.flatMap((token) => (token.type === "operand" ? token.word : []));
  }
}
