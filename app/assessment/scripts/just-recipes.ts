import { quoteShellWord } from "../../text/quoting.ts";
import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import { type CallContext, type Definition, MAX_DEFINITIONS, MAX_DEPTH, type Step } from "./definition.ts";
import {
  type Justfile,
  type JustRecipe,
  readJustfile,
  splitTokens,
  splitValues,
  tokenizeJust,
} from "./justfile.ts";
import { getInterpreterLanguage, getShebangLanguage } from "./script-file.ts";
import type { TaskCall } from "./task-call.ts";

const JUSTFILE_NAMES = ["justfile", "Justfile", "JUSTFILE", ".justfile"];
const MAX_VALUE_LENGTH = 8192;
/** Shell syntax for a value that is only known at run time. Its variable is declared as set but unknown. */
const COMPUTED_NAME = "computed_by_just";
const COMPUTED_VALUE = `\${${COMPUTED_NAME}}`;

/** Returns the backtick commands of the justfile, and then the recipes that `call` runs, with their dependencies. */
export function resolveJustRecipes(call: TaskCall, context: CallContext): Definition[] {
  const { files, cwd, report } = context;
  const path = call.files[0]
    ? files.resolvePath(cwd, call.files[0].text)
    : files.findFileUpwards(cwd, JUSTFILE_NAMES);
  if (!path) {
    report("script-missing", "justfile");
    return [];
  }
  const words = [...call.names, ...call.args].map(({ text }) => text);
  const overrides = new Map<string, string>();
  for (let match; (match = /^([\w-]+)=(.*)$/s.exec(words[0] ?? "")); words.shift())
    overrides.set(match[1]!, match[2]!);
  const definitions: Definition[] = [];
  const justfile = readJustfile(path, context);
  if (call.directories.length > 0) justfile.directory = cwd;
  if (justfile.texts.length > 0)
    new JustPlanner(justfile, overrides, definitions, call, context).addCommandLine(words, 0);
  return definitions;
}

class JustPlanner {
  readonly #justfile: Justfile;
  readonly #values: Map<string, string>;
  readonly #definitions: Definition[];
  readonly #call: TaskCall;
  readonly #context: CallContext;
  readonly #recipesByName: Map<string, JustRecipe[]>;
  readonly #visitedCalls = new Set<string>();

  constructor(
    justfile: Justfile,
    overrides: Map<string, string>,
    definitions: Definition[],
    call: TaskCall,
    context: CallContext,
  ) {
    this.#justfile = justfile;
    this.#recipesByName = Map.groupBy(justfile.recipes, ({ name }) => name);
    this.#values = overrides;
    this.#definitions = definitions;
    this.#call = call;
    this.#context = context;
    for (const [name, { tokens, path, line }] of justfile.variables) {
      const backticks = overrides.has(name) ? [] : tokens.filter((token) => token.startsWith("`"));
      const steps = backticks.map((token) => ({ text: stripQuotes(token), language: "bash", line }));
      const shellState = { variables: context.variables };
      if (steps.length > 0)
        definitions.push({ kind: "expansion", name, path, cwd: justfile.directory, steps, shellState });
    }
  }

  /** `words` holds the names of recipes, each followed by its arguments. */
  addCommandLine(words: string[], depth: number): void {
    const { recipes, modules, directory } = this.#justfile;
    const defaultRecipe =
      words.length > 0
        ? undefined
        : (recipes.find(({ attributes }) => attributes.has("default")) ?? recipes[0]);
    do {
      const [name = "", ...innerNames] = (words.shift() ?? defaultRecipe?.name ?? "").split("::");
      const modulePath =
        modules.has(name) && depth < MAX_DEPTH && this.#context.files.findFile(directory, modules.get(name)!);
      if (modulePath) {
        const planner = new JustPlanner(
          readJustfile(modulePath, this.#context),
          new Map(),
          this.#definitions,
          this.#call,
          this.#context,
        );
        return planner.addCommandLine([...innerNames, ...words], depth + 1);
      }
      const matches = this.#findRecipes(name);
      if (matches.length === 0)
        return this.#context.report("task-missing", name || "A recipe", "the justfile");
      const { parameters } = matches[0]!;
      const args = words.splice(
        0,
        parameters.some(({ isVariadic }) => isVariadic) ? words.length : parameters.length,
      );
      for (const recipe of matches) this.#addRecipe(recipe, args, depth);
    } while (words.length > 0);
  }

  #findRecipes(name: string): JustRecipe[] {
    return this.#recipesByName.get(this.#justfile.aliases.get(name) ?? name) ?? [];
  }

  #addRecipe(recipe: JustRecipe, args: string[], depth: number, relation?: Definition["relation"]): void {
    const { name, path, parameters, dependencies } = recipe;
    const key = JSON.stringify([path, recipe.firstLine, args]);
    if (this.#visitedCalls.has(key)) return;
    this.#visitedCalls.add(key);
    if (depth > MAX_DEPTH || this.#visitedCalls.size > MAX_DEFINITIONS)
      return this.#context.report("script-limit", name);
    const locals = new Map<string, string>();
    for (const [index, parameter] of parameters.entries()) {
      const supplied = args.slice(index, parameter.isVariadic ? undefined : index + 1);
      locals.set(
        parameter.name,
        supplied.length > 0 ? supplied.join(" ") : this.#evaluate(parameter.defaultValue ?? [], locals),
      );
    }
    const addDependencies = (order: "before" | "after"): void => {
      for (const dependency of this.#call.skipsHooks
        ? []
        : dependencies.filter((item) => item.order === order)) {
        const values = dependency.args.map((tokens) => this.#evaluate(tokens, locals));
        const matches = this.#findRecipes(dependency.name);
        if (matches.length === 0) this.addCommandLine([dependency.name, ...values], depth + 1);
        for (const match of matches) this.#addRecipe(match, values, depth + 1, { order, name });
      }
    };
    addDependencies("before");
    const steps = this.#listSteps(recipe, locals);
    const shellState = { args, variables: this.#getEnvironment(locals) };
    if (steps.length > 0)
      this.#definitions.push({
        kind: "recipe",
        name,
        path,
        cwd: this.#getDirectory(recipe),
        steps,
        shellState,
        relation,
        variableSources: this.#justfile.texts,
      });
    addDependencies("after");
  }

  #getDirectory({ attributes }: JustRecipe): string {
    const { directory, settings } = this.#justfile;
    const tokens = attributes.get("working-directory") ?? settings.get("working-directory");
    if (attributes.has("no-cd")) return this.#context.cwd;
    return tokens ? this.#context.files.resolvePath(directory, this.#evaluate(tokens)) : directory;
  }

  #getEnvironment(locals: Map<string, string>): Map<string, ShellValue> {
    const { variables, settings } = this.#justfile;
    const environment = new Map(this.#context.variables).set(COMPUTED_NAME, undefined);
    const exportedNames = [...variables]
      .filter(([, { isExported }]) => isExported || settings.has("export"))
      .map(([name]) => name);
    for (const name of [...exportedNames, ...locals.keys()]) {
      const value = this.#evaluate([name], locals);
      environment.set(name, value.includes("$") ? undefined : value);
    }
    return environment;
  }

  /** A recipe with a shebang is one script. In any other, each line gets its own shell. */
  #listSteps({ lines, firstLine, attributes }: JustRecipe, locals: Map<string, string>): Step[] {
    const texts = lines.map((line) =>
      line.replaceAll(/\{\{\{\{|\{\{(.{0,1000}?)\}\}/g, (_match, expression?: string) =>
        expression === undefined ? "{{" : this.#evaluate(tokenizeJust(expression), locals),
      ),
    );
    const interpreter = (attributes.get("script") ?? this.#justfile.settings.get("shell"))?.find((token) =>
      /^["']/.test(token),
    );
    const language = interpreter ? getInterpreterLanguage(stripQuotes(interpreter)) : "bash";
    const body = texts.join("\n").trimEnd();
    if (body.startsWith("#!") || attributes.has("script"))
      return [{ text: body, language: getShebangLanguage(body) ?? language, line: firstLine }];
    const steps: Step[] = [];
    for (const [index, text] of texts.entries()) {
      if (texts[index - 1]?.endsWith("\\") && steps.length > 0) steps.at(-1)!.text += `\n${text}`;
      else if (text.trim() !== "")
        steps.push({ text: text.replace(/^[@-]{1,2}/, ""), language, line: firstLine + index });
    }
    return steps;
  }

  /** Evaluates strings, variables, `+`, `/` and the common functions. Anything else is `COMPUTED_VALUE`. */
  #evaluate(tokens: string[], locals?: Map<string, string>, depth = 0): string {
    if (tokens[0] === "if" || depth > MAX_DEPTH) return COMPUTED_VALUE;
    let text = "";
    for (const [first = "", ...rest] of splitValues(tokens)) {
      if (text.length > MAX_VALUE_LENGTH) break;
      if (first === "(") text += this.#evaluate(rest.slice(0, -1), locals, depth + 1);
      else if (rest.length > 0)
        text += this.#callFunction(
          first,
          splitTokens(rest.slice(1, -1), ",").map((argument) => this.#evaluate(argument, locals, depth + 1)),
        );
      else if (first.startsWith("`")) text += `$(${stripQuotes(first)})`;
      else if (/^["']/.test(first)) text += stripQuotes(first);
      else if (first === "/") text += "/";
      else if (first !== "+") text += locals?.get(first) ?? this.#getVariable(first, depth);
    }
    if (text.length <= MAX_VALUE_LENGTH) return text;
    this.#context.report("script-limit", "a variable of the justfile");
    return COMPUTED_VALUE;
  }

  #getVariable(name: string, depth: number): string {
    const tokens = this.#justfile.variables.get(name)?.tokens;
    if (!this.#values.has(name)) {
      // Set first, since a variable may refer to itself.
      this.#values.set(name, COMPUTED_VALUE);
      if (tokens) this.#values.set(name, this.#evaluate(tokens, undefined, depth + 1));
    }
    return this.#values.get(name)!;
  }

  #callFunction(name: string, args: string[]): string {
    const [first = "", fallback] = args;
    if (/^(?:justfile|source)_dir(?:ectory)?$/.test(name)) return this.#justfile.directory;
    if (/^invocation_dir(?:ectory)?$/.test(name)) return this.#context.cwd;
    if (/^home_dir(?:ectory)?$/.test(name)) return "${HOME}";
    if (/^env(?:_var(?:_or_default)?)?$/.test(name))
      return this.#context.variables.get(first) ?? fallback ?? `\${${first}}`;
    if (name === "just_executable") return "just";
    if (name === "join") return args.join("/");
    if (name === "quote") return quoteShellWord(first);
    return name === "shell" ? `$(${first})` : COMPUTED_VALUE;
  }
}

function stripQuotes(token: string): string {
  const quoteLength = token.length >= 6 && /^(?:'''|"""|```)/.test(token) ? 3 : 1;
  const text = token.slice(quoteLength, -quoteLength);
  return token.startsWith('"')
    ? text.replaceAll(/\\(["\\n])/g, (_match, character: string) => (character === "n" ? "\n" : character))
    : text;
}
