import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import { type Definition, MAX_DEPTH, type Step, type TaskContext } from "./definition.ts";
import { JustValues, stripQuotes } from "./just-values.ts";
import {
  findUnknownAttribute,
  type Justfile,
  type JustRecipe,
  readJustfile,
  splitTokens,
  splitValues,
  tokenizeJust,
} from "./justfile.ts";
import { getShebangLanguage } from "./script-file.ts";
import { getParentDirectory } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";
import { TaskPlanner } from "./task-planner.ts";

const JUSTFILE_NAMES = ["justfile", "Justfile", "JUSTFILE", ".justfile"];

/** What the modules of one run of just share. */
interface JustRun {
  call: TaskCall;
  context: TaskContext;
  planner: TaskPlanner;
  rootPath: string;
  /** The variables of the command line. Those of a module have its path, as in `db::name`. */
  overrides: Map<string, string>;
}

/** Returns the backtick commands of the justfile, and then the recipes that `call` runs, with their dependencies. */
export function resolveJustRecipes(call: TaskCall, context: TaskContext): Definition[] {
  const { files, cwd, startDirectory, report } = context;
  const words = [...call.names, ...call.args].map(({ text }) => text);
  const overrides = new Map<string, string>();
  for (let match; (match = /^([\w:-]+)=(.*)$/s.exec(words[0] ?? "")); words.shift())
    overrides.set(match[1]!, match[2]!);
  // `just api/build` starts the search in `api`.
  const [, directory = ".", recipeName] = /^(.*\/)(.*)$/s.exec(words[0] ?? "") ?? [];
  if (recipeName !== undefined) words.splice(0, 1, ...(recipeName ? [recipeName] : []));
  const planner = new TaskPlanner(context);
  let rootPath = call.files[0]
    ? files.resolvePath(startDirectory, call.files[0].text)
    : files.findFileUpwards(files.resolvePath(cwd, directory), JUSTFILE_NAMES);
  while (rootPath) {
    const module = new JustModule(readJustfile(rootPath, context), "", {
      call,
      context,
      planner,
      rootPath,
      overrides,
    });
    if (!module.fallsBack(words[0])) {
      module.planCommandLine(words);
      return planner.definitions;
    }
    const parent = getParentDirectory(getParentDirectory(rootPath));
    rootPath = parent === "/" ? undefined : files.findFileUpwards(parent, JUSTFILE_NAMES);
  }
  report("script-missing", "justfile");
  return [];
}

class JustModule {
  readonly #justfile: Justfile;
  /** Empty for the root, and otherwise the module's path followed by `::`. */
  readonly #prefix: string;
  readonly #run: JustRun;
  readonly #overrides: Map<string, string>;
  readonly #values: JustValues;
  readonly #recipesByName: Map<string, JustRecipe[]>;
  readonly #modules = new Map<string, JustModule>();
  #isEvaluated = false;

  constructor(justfile: Justfile, prefix: string, run: JustRun) {
    this.#justfile = justfile;
    this.#prefix = prefix;
    this.#run = run;
    this.#overrides = new Map(
      [...run.overrides].flatMap(([name, value]) =>
        name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
      ),
    );
    this.#values = new JustValues(justfile, run.rootPath, this.#overrides, run.context);
    for (const [name, assignments] of justfile.settings)
      run.context.recordSetting?.(JSON.stringify([name, assignments.map(({ tokens }) => tokens)]));
    this.#recipesByName = Map.groupBy(justfile.recipes, ({ name }) => name);
  }

  /** Whether the recipe `name` is looked for in the justfile of a parent directory instead. */
  fallsBack(name: string | undefined): boolean {
    const { aliases, modules } = this.#justfile;
    const isDefined = [this.#recipesByName, aliases, modules].some((map) =>
      map.has(name?.split("::")[0] ?? ""),
    );
    return name !== undefined && !isDefined && this.#values.getSetting("fallback") !== undefined;
  }

  /** `words` holds the names of recipes, each followed by its arguments. */
  planCommandLine(words: string[]): void {
    if (this.#justfile.texts.length === 0) return;
    do this.#planCall(words, true);
    while (words.length > 0 && this.#run.planner.admitItem(words[0]!));
  }

  /** Plans the recipe that `words` start with, and removes its name and arguments from them. */
  #planCall(words: string[], isCommandLine: boolean): void {
    const { recipes, aliases } = this.#justfile;
    const word =
      words.shift() ?? (recipes.find((recipe) => findAttribute(recipe, "default")) ?? recipes[0])?.name ?? "";
    const [name = "", ...innerNames] = (aliases.get(word) ?? word).split("::");
    this.#evaluateAssignments();
    const module = this.#findModule(name);
    if (module) {
      words.unshift(...innerNames.filter(Boolean));
      return module.#planCall(words, isCommandLine);
    }
    const matches = this.#recipesByName.get(name);
    if (!matches) {
      words.length = 0;
      return this.#run.context.report("task-missing", name || "A recipe", "the justfile");
    }
    const supplied = takeArguments(matches[0]!, words, isCommandLine, this.#values);
    for (const recipe of matches)
      this.#run.planner.planTask(
        name,
        JSON.stringify([this.#prefix, recipe.path, recipe.firstLine, [...supplied]]),
        () => this.#planRecipe(recipe, supplied),
      );
  }

  #findModule(name: string): JustModule | undefined {
    const { files } = this.#run.context;
    const prefix = `${this.#prefix}${name}::`;
    const path = this.#justfile.modules.get(name)?.find((candidate) => files.exists(candidate));
    if (path && !this.#modules.has(name) && prefix.split("::").length <= MAX_DEPTH)
      this.#modules.set(name, new JustModule(readJustfile(path, this.#run.context), prefix, this.#run));
    return this.#modules.get(name);
  }

  /** Adds the commands that run before any recipe of this module. */
  #evaluateAssignments(): void {
    if (this.#isEvaluated) return;
    this.#isEvaluated = true;
    const { variables, settings, texts } = this.#justfile;
    const { context, planner } = this.#run;
    for (const [name, assignments] of [...variables, ...settings])
      for (const { tokens, path, line } of this.#overrides.has(name) ? [] : assignments) {
        const commands = tokens.flatMap((token, index) => {
          if (token.startsWith("`")) return stripQuotes(token);
          const isCall = token === "shell" && tokens[index + 1] === "(" && planner.admitItem(name);
          return isCall
            ? this.#values.evaluate(splitTokens(splitValues(tokens.slice(index))[0]!.slice(2, -1), ",")[0]!)
            : [];
        });
        if (name === "dotenv-command") commands.push(this.#values.evaluate(tokens));
        const cwd = commands.length > 0 && this.#resolveDirectory(name);
        if (!cwd) continue;
        const language = this.#selectLanguage("shell", cwd);
        planner.addSteps(
          {
            kind: "expansion",
            name,
            path,
            cwd,
            shellState: { variables: context.variables },
            variableSources: texts,
          },
          commands.map((text) => ({ text, language, line })),
        );
      }
  }

  #planRecipe(recipe: JustRecipe, supplied: Map<string, string[]>): void {
    const { name, path, parameters, dependencies, attributes } = recipe;
    const { call, context, planner } = this.#run;
    const unknownAttribute = findUnknownAttribute(attributes);
    if (unknownAttribute) context.report("task-not-understood", `[${unknownAttribute.name}]`);
    const locals = new Map<string, string>();
    for (const parameter of parameters)
      locals.set(
        parameter.name,
        supplied.get(parameter.name)?.join(" ") ??
          this.#values.evaluate(parameter.defaultValue ?? [], locals),
      );
    const planDependencies = (order: "before" | "after"): void => {
      for (const dependency of call.skipsHooks ? [] : dependencies.filter((item) => item.order === order))
        this.#planCall(
          [dependency.name, ...dependency.args.map((tokens) => this.#values.evaluate(tokens, locals))],
          false,
        );
    };
    planDependencies("before");
    const cwd = this.#resolveDirectory(name, recipe, locals);
    const args = parameters.flatMap(
      (parameter) => supplied.get(parameter.name) ?? (locals.get(parameter.name) || []),
    );
    const shellState = { args: args.map(toKnownValue), variables: this.#getEnvironment(recipe, locals) };
    if (cwd)
      planner.addSteps(
        { kind: "recipe", name, path, cwd, shellState, variableSources: this.#justfile.texts },
        this.#listSteps(recipe, locals, cwd),
      );
    planDependencies("after");
  }

  /** Without `recipe`, returns the directory of backtick commands. */
  #resolveDirectory(name: string, recipe?: JustRecipe, locals?: Map<string, string>): string | undefined {
    const { call, context, planner } = this.#run;
    const values = this.#values;
    const attribute = recipe && findAttribute(recipe, "working-directory");
    if (recipe && !attribute && (findAttribute(recipe, "no-cd") ?? values.getSetting("no-cd")))
      return context.startDirectory;
    const base =
      call.directories.length > 0 && !this.#prefix ? context.cwd : getParentDirectory(this.#justfile.path);
    const directory = planner.resolveDirectory(
      base,
      values.evaluate(values.getSetting("working-directory") ?? []) || ".",
      name,
    );
    return directory && attribute
      ? planner.resolveDirectory(directory, values.evaluate(attribute[0]!, locals), name)
      : directory;
  }

  #getEnvironment(
    { parameters, attributes }: JustRecipe,
    locals: Map<string, string>,
  ): Map<string, ShellValue> {
    const values = this.#values;
    const environment = new Map(this.#run.context.variables);
    const exportsAll = values.getSetting("export") !== undefined;
    for (const [name, assignments] of this.#justfile.variables)
      if (exportsAll || assignments.some(({ isExported }) => isExported))
        environment.set(name, toKnownValue(values.evaluate([name])));
    for (const { name, args } of attributes)
      if (name === "env")
        environment.set(values.evaluate(args[0]!), toKnownValue(values.evaluate(args[1] ?? [], locals)));
    for (const { name, isExported } of parameters)
      if (exportsAll || isExported) environment.set(name, toKnownValue(locals.get(name)!));
    return environment;
  }

  /** `args` are those of a `[script]` attribute, which take precedence over the setting. */
  #selectLanguage(setting: "shell" | "script-interpreter", cwd: string, args: string[][] = []): string {
    const { call, planner } = this.#run;
    const items = args[0]?.length
      ? args
      : splitTokens(this.#values.getSetting(setting)?.slice(1, -1) ?? [], ",");
    const commandLine = items.map((tokens) => this.#values.evaluate(tokens)).join(" ");
    return planner.selectLanguage((setting === "shell" && call.shell) || commandLine, cwd);
  }

  /** A recipe with a shebang is one script. In any other, each line gets its own shell. */
  #listSteps(recipe: JustRecipe, locals: Map<string, string>, cwd: string): Step[] {
    const { lines, firstLine } = recipe;
    const texts = lines.map((line) =>
      line.replaceAll(/\{\{\{\{|\{\{(.{0,1000}?)\}\}(?!\})|\{\{/g, (match, expression?: string) => {
        if (match === "{{")
          this.#run.context.report("task-not-understood", `A {{ without an end in ${recipe.name}`);
        return expression === undefined ? "{{" : this.#values.evaluate(tokenizeJust(expression), locals);
      }),
    );
    const body = texts.join("\n").trimEnd();
    if (body === "") return [];
    const script = findAttribute(recipe, "script");
    const isScript = script ?? (!findAttribute(recipe, "shell") && this.#values.getSetting("default-script"));
    if (body.startsWith("#!") || isScript)
      return [
        {
          text: body,
          language: getShebangLanguage(body) ?? this.#selectLanguage("script-interpreter", cwd, script),
          line: firstLine,
        },
      ];
    const language = this.#selectLanguage("shell", cwd);
    const steps: Step[] = [];
    for (const [index, text] of texts.entries()) {
      if (texts[index - 1]?.endsWith("\\") && steps.length > 0) steps.at(-1)!.text += `\n${text}`;
      else if (text.trim() !== "")
        steps.push({ text: text.replace(/^[@?-]{1,3}/, ""), language, line: firstLine + index });
    }
    return steps;
  }
}

/** Returns the arguments of the attribute `name` of `recipe`. */
function findAttribute({ attributes }: JustRecipe, name: string): string[][] | undefined {
  return attributes.find((attribute) => attribute.name === name)?.args;
}

function toKnownValue(text: string): ShellValue {
  return text.includes("$") ? undefined : text;
}

/** Removes the arguments of `recipe` from `words`, and returns them by parameter. Only a command line has options. */
function takeArguments(
  recipe: JustRecipe,
  words: string[],
  isCommandLine: boolean,
  values: JustValues,
): Map<string, string[]> {
  const options = new Map<string, { parameter: string; flagValue: string | undefined }>();
  for (const { name, args } of isCommandLine ? recipe.attributes : []) {
    if (name !== "arg") continue;
    const parameter = values.evaluate(args[0]!);
    const fields = new Map(args.slice(1).map(([key, , ...tokens]) => [key, values.evaluate(tokens)]));
    const option = { parameter, flagValue: fields.get("value") };
    if (fields.has("long")) options.set(`--${fields.get("long") || parameter}`, option);
    if (fields.has("short")) options.set(`-${fields.get("short") || parameter[0]}`, option);
  }
  const optionParameters = new Set(Array.from(options.values(), ({ parameter }) => parameter));
  const positionals = recipe.parameters.filter(({ name }) => !optionParameters.has(name));
  const supplied = new Map<string, string[]>();
  const supply = (parameter: string, value: string): void => {
    if (!supplied.has(parameter)) supplied.set(parameter, []);
    supplied.get(parameter)!.push(value);
  };
  let index = 0;
  for (let position = 0; index < words.length; index++) {
    const [, key = "", attachedValue] = /^([^=]*)(?:=(.*))?$/s.exec(words[index]!)!;
    const option = options.get(key);
    const parameter = positionals[position];
    if (option) supply(option.parameter, option.flagValue ?? attachedValue ?? words[++index] ?? "");
    else if (key === "--" && options.size > 0) options.clear();
    else if (!parameter) break;
    else {
      supply(parameter.name, words[index]!);
      position += Number(!parameter.isVariadic);
    }
  }
  words.splice(0, index);
  return supplied;
}
