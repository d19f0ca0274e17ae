import { type Grammar, parseArguments } from "../../programs/argument-parser.ts";
import type { OptionNames, ProgramSpec } from "../../programs/program-spec.ts";
import type { TaskRunner } from "../../programs/task-runner.ts";
import { type CallArgument, type Choose, toKnownArgument } from "./definition.ts";

/** The most options of unknown arity that are read both ways. */
const MAX_GUESSED_OPTIONS = 8;
const LOCAL_PACKAGE = /^(?:file:)?(\.\.?(?:\/.*)?|\/.*)$/s;

/** The packages that a command line selects. */
export interface PackageSelection {
  workspaces: CallArgument[];
  selectsAllWorkspaces: boolean;
  selectsRoot: boolean;
}

/** The tasks that a command line selects. */
export interface TaskCall extends PackageSelection {
  runner: TaskRunner;
  /** `named` follows a run verb. A `bare` name may turn out to be a program or file. `lifecycle` scripts are optional. */
  selection: "named" | "bare" | "lifecycle";
  /** Empty if the default task is meant. */
  names: CallArgument[];
  args: CallArgument[];
  /** Each is relative to the one before. */
  directories: CallArgument[];
  files: CallArgument[];
  /** The values of `shellOptions` and `codeOptions`. */
  shell: string | undefined;
  code: CallArgument[];
  /** A name may be a pattern. */
  acceptsPatterns: boolean;
  skipsHooks: boolean;
  isDryRun: boolean;
  /** The names of all options, for those that only one format has. */
  optionNames: string[];
  /** The options and verbs whose meaning is not known. */
  unknownWords: string[];
}

type NameSelection = Pick<TaskCall, "selection" | "names" | "args"> & { packageDirectory?: CallArgument };

/** Returns the tasks that `words` select, in order. An option of unknown arity is a choice. */
export function parseTaskCalls(
  spec: ProgramSpec,
  runner: TaskRunner,
  words: CallArgument[],
  choose: Choose,
): TaskCall[] {
  const reader = new OperandReader(spec, runner, words, choose);
  const first = reader.readVerb();
  const hasFilter = reader.hasOption(runner.workspaceOptions) && runner.optionsEndAtName === true;
  const verb = expandVerb(runner, first?.text ?? runner.defaultVerb ?? "", choose);
  const selections = selectNames(runner, verb, first, reader, hasFilter && spec.interpreter !== undefined);
  if (reader.hasOption(runner.nonExecutingOptions)) return [];
  const unknownWords = reader.listUnknownOptions();
  if (first && runner.otherVerbs && !listVerbs(runner).includes(verb)) {
    unknownWords.unshift(first.text);
    selections.push({ selection: "named", names: [], args: [] });
  }
  return selections.map(({ packageDirectory, ...selection }) => ({
    runner,
    ...selection,
    ...reader.getPackageSelection(),
    directories: [
      ...reader.getValues(runner.directoryOptions),
      ...(packageDirectory ? [packageDirectory] : []),
    ],
    files: reader.getValues(runner.fileOptions),
    shell: reader.getValues(runner.shellOptions).at(-1)?.text,
    code: reader.getValues(runner.codeOptions),
    acceptsPatterns: runner.acceptsPatterns ?? reader.hasOption(runner.severalNamesOptions),
    skipsHooks: reader.hasOption(runner.skipHooksOptions),
    isDryRun: reader.hasOption(runner.dryRunOptions),
    optionNames: reader.listOptionNames(),
    unknownWords,
  }));
}

/** Returns the packages in which a package manager runs the command that follows `words`. */
export function parsePackageSelection(
  spec: ProgramSpec,
  runner: TaskRunner,
  words: CallArgument[],
): PackageSelection {
  const reader = new OperandReader(spec, runner, words, (_key, options) => options[0]!);
  reader.readVerb();
  while (reader.readOperand());
  return reader.getPackageSelection();
}

function listVerbs({
  runVerbs = [],
  shorthands = {},
  lifecycles = {},
  otherVerbs = [],
}: TaskRunner): string[] {
  return [...runVerbs, ...Object.keys(shorthands), ...Object.keys(lifecycles), ...otherVerbs];
}

/** A runner that lists all of its verbs also accepts their prefixes. */
function expandVerb(runner: TaskRunner, verb: string, choose: Choose): string {
  const verbs = runner.otherVerbs && verb !== "" ? listVerbs(runner) : [];
  const candidates = verbs.includes(verb) ? [] : verbs.filter((name) => name.startsWith(verb));
  return candidates.length > 0 ? choose("verb", candidates) : verb;
}

/** With `prefersScript`, a script takes precedence over a reserved verb, as in `bun --filter web build`. */
function selectNames(
  runner: TaskRunner,
  verb: string,
  first: CallArgument | undefined,
  reader: OperandReader,
  prefersScript: boolean,
): NameSelection[] {
  const findScripts = (table: TaskRunner["shorthands"] = {}): CallArgument[] | undefined =>
    Object.hasOwn(table, verb) ? table[verb]!.map(toKnownArgument) : undefined;
  const optionNames = reader.getValues(runner.nameOptions);
  if (optionNames.length > 0)
    return [{ selection: "named", names: optionNames, args: first ? [first, ...reader.readRest()] : [] }];
  const shorthandNames = findScripts(runner.shorthands);
  const lifecycleNames = findScripts(runner.lifecycles);
  const lifecycle: NameSelection[] = lifecycleNames
    ? [{ selection: "lifecycle", names: lifecycleNames, args: [] }]
    : [];
  if (shorthandNames)
    return [...lifecycle, { selection: "named", names: shorthandNames, args: reader.readRest() }];
  if (lifecycleNames) {
    const operands: CallArgument[] = [];
    for (let operand; (operand = reader.readOperand());) operands.push(operand);
    // A package that is given as a directory runs its own scripts.
    const localPackages = (runner.format === "package-json" ? operands : []).flatMap((operand) => {
      const text = LOCAL_PACKAGE.exec(operand.text)?.[1];
      return text && !/\.t(?:ar|gz|ar\.gz)$/.test(text)
        ? { ...lifecycle[0]!, packageDirectory: { ...operand, text } }
        : [];
    });
    const isInstall = lifecycleNames.some(({ text }) => text === "install");
    const skipsProject = isInstall && operands.length > 0 && !runner.runsLifecycleOnAdd;
    return [...localPackages, ...(skipsProject ? [] : lifecycle)];
  }
  const hasRunVerb = runner.runVerbs?.includes(verb);
  if (!hasRunVerb && (!runner.reservedVerbs || (runner.reservedVerbs.includes(verb) && !prefersScript)))
    return [];
  const name = hasRunVerb ? reader.readOperand() : first;
  const selection = hasRunVerb ? "named" : "bare";
  const rest = name ? [name, ...reader.readRest()] : [];
  const nameCount =
    runner.takesSeveralNames || reader.hasOption(runner.severalNamesOptions) ? rest.length : 1;
  // The assignments come first, as if they were operands.
  const names = [...reader.assignments, ...rest.slice(0, nameCount)];
  return [{ selection, names, args: [...rest.slice(nameCount), ...reader.trailingArgs] }];
}

/** Reads operands one at a time, since the options after a task's name may belong to the task. */
class OperandReader {
  /** The values of `assignmentOptions`, each as `NAME=VALUE`. */
  readonly assignments: CallArgument[] = [];
  /** The words after `--`, if they are not names. */
  readonly trailingArgs: CallArgument[] = [];
  readonly #runner: TaskRunner;
  readonly #choose: Choose;
  readonly #grammar: Grammar & { valueOptions: Set<string> };
  readonly #knownOptions: Set<string>;
  readonly #guessedOptions = new Set<string>();
  readonly #options: { name: string; value?: CallArgument }[] = [];
  readonly #verbSelection: PackageSelection = {
    workspaces: [],
    selectsAllWorkspaces: false,
    selectsRoot: false,
  };
  #remaining: CallArgument[];

  constructor(spec: ProgramSpec, runner: TaskRunner, words: CallArgument[], choose: Choose) {
    const collectNames = (...lists: (OptionNames | undefined)[]): Set<string> =>
      new Set(lists.flatMap((names) => names ?? []));
    const valueOptions = collectNames(
      spec.valueOptions,
      runner.valueOptions,
      runner.nameOptions,
      runner.directoryOptions,
      runner.fileOptions,
      runner.workspaceOptions,
      runner.shellOptions,
      runner.codeOptions,
      runner.assignmentOptions,
    );
    const switches = collectNames(
      spec.switches,
      runner.switches,
      runner.allWorkspacesOptions,
      runner.rootOptions,
      runner.severalNamesOptions,
      runner.skipHooksOptions,
      runner.dryRunOptions,
      runner.nonExecutingOptions,
    );
    this.#runner = runner;
    this.#choose = choose;
    this.#knownOptions = new Set([...valueOptions, ...switches, ...(runner.attachedValueOptions ?? [])]);
    this.#grammar = {
      syntax: "getopt",
      valueOptions,
      switches,
      attachedValueOptions: runner.attachedValueOptions,
      abbreviableOptions: runner.acceptsAbbreviations && [...this.#knownOptions],
      leadingOperandCount: runner.optionsEndAtName ? 0 : undefined,
    };
    const dashIndex = runner.forwardsAfterDoubleDash ? words.findIndex(({ text }) => text === "--") : -1;
    if (dashIndex >= 0) this.trailingArgs = words.slice(dashIndex + 1);
    this.#remaining = dashIndex < 0 ? [...words] : words.slice(0, dashIndex);
    if (!runner.optionsEndAtName) this.#parseOptions();
  }

  /** Returns the first operand after the verbs that select workspaces. */
  readVerb(): CallArgument | undefined {
    const { allWorkspacesVerbs, workspaceVerbs, rootVerbs } = this.#runner;
    const selection = this.#verbSelection;
    for (let operand; (operand = this.readOperand());) {
      selection.selectsRoot ||= rootVerbs?.includes(operand.text) === true;
      if (allWorkspacesVerbs?.includes(operand.text)) selection.selectsAllWorkspaces = true;
      else if (workspaceVerbs?.includes(operand.text))
        selection.workspaces.push(this.readOperand() ?? operand);
      else return operand;
    }
    return undefined;
  }

  readOperand(): CallArgument | undefined {
    while (this.#runner.optionsEndAtName && this.#remaining[0]?.text.startsWith("-")) {
      this.#parseOptions();
      const { name, value } = this.#options.at(-1) ?? { name: "" };
      const assigned = value && this.#runner.assignmentOptions?.includes(name) && this.#remaining.shift();
      if (!assigned) break;
      this.#options.pop();
      this.assignments.push({ ...assigned, text: `${value.text}=${assigned.text}` });
    }
    return this.#remaining.shift();
  }

  readRest(): CallArgument[] {
    return this.#remaining.slice(Number(this.#remaining[0]?.text === "--"));
  }

  getPackageSelection(): PackageSelection {
    const { workspaceOptions, allWorkspacesOptions, rootOptions, defaultsToAllWorkspaces } = this.#runner;
    const { workspaces, selectsAllWorkspaces, selectsRoot } = this.#verbSelection;
    return {
      workspaces: [...workspaces, ...this.getValues(workspaceOptions)],
      selectsAllWorkspaces:
        selectsAllWorkspaces || defaultsToAllWorkspaces || this.hasOption(allWorkspacesOptions),
      selectsRoot: selectsRoot || this.hasOption(rootOptions),
    };
  }

  hasOption(names: OptionNames = []): boolean {
    return this.#options.some(({ name, value }) => names.includes(name) && value?.text !== "false");
  }

  getValues(names: OptionNames = []): CallArgument[] {
    return this.#options.flatMap(({ name, value }) => (names.includes(name) && value) || []);
  }

  listOptionNames(): string[] {
    return this.#options.map(({ name }) => name);
  }

  listUnknownOptions(): string[] {
    return this.listOptionNames().filter((name) => !this.#knownOptions.has(name));
  }

  /** Records the options in the remaining words, and leaves the operands. */
  #parseOptions(): void {
    const { tokens } = parseArguments(this.#remaining, this.#grammar, (word, start) => ({
      ...word,
      text: word.text.slice(start),
    }));
    for (const [index, token] of tokens.entries()) {
      if (token.type !== "option" || token.value || tokens[index + 1]?.type !== "operand") continue;
      const { name } = token;
      if (this.#knownOptions.has(name) || this.#guessedOptions.has(name)) continue;
      if (this.#guessedOptions.add(name).size > MAX_GUESSED_OPTIONS || !this.#choose(name, [false, true]))
        continue;
      this.#grammar.valueOptions.add(name);
      return this.#parseOptions();
    }
    for (const token of tokens) if (token.type === "option") this.#options.push(token);
    this.#remaining = tokens.flatMap((token) => (token.type === "operand" ? token.word : []));
  }
}
