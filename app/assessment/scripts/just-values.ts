// Evaluates the expressions of a justfile.
import { quoteShellWord } from "../../text/quoting.ts";
import { MAX_DEPTH, type TaskContext } from "./definition.ts";
import { type Justfile, splitTokens, splitValues } from "./justfile.ts";
import { getParentDirectory } from "./script-files.ts";
import { getComputedValue } from "./task-planner.ts";

const COMPUTED_VALUE = getComputedValue("just");
const MAX_VALUE_LENGTH = 8192;
const STRING_TOKEN = /^["']/;
/** The constants for terminal colors. */
const STYLE_CONSTANT =
  /^(?:NORMAL|BOLD|ITALIC|UNDERLINE|(?:BG_)?(?:BLACK|RED|GREEN|YELLOW|BLUE|MAGENTA|CYAN|WHITE))$/;

/** The variables and settings of one justfile or module. */
export class JustValues {
  readonly #justfile: Justfile;
  readonly #rootPath: string;
  readonly #values: Map<string, string>;
  readonly #context: TaskContext;

  /** `rootPath` is the justfile that the command starts from. */
  constructor(justfile: Justfile, rootPath: string, overrides: Map<string, string>, context: TaskContext) {
    this.#justfile = justfile;
    this.#rootPath = rootPath;
    this.#values = new Map(overrides);
    this.#context = context;
  }

  /** Returns the tokens of the setting `name`, or undefined if it is unset or false. */
  getSetting(name: string): string[] | undefined {
    const assignments = this.#justfile.settings.get(name) ?? [];
    const isOptional = assignments.every(({ isConditional }) => isConditional);
    const tokens = this.#context.choose(`set ${name} ${this.#justfile.path}`, [
      ...assignments,
      ...(isOptional ? [undefined] : []),
    ])?.tokens;
    return tokens?.[0] === "false" ? undefined : tokens;
  }

  /** Evaluates strings, variables, `+`, `/`, `if` and the common functions. Anything else is `COMPUTED_VALUE`. */
  evaluate(tokens: string[], locals?: Map<string, string>, depth = 0): string {
    if (depth > MAX_DEPTH) return COMPUTED_VALUE;
    const evaluateInner = (inner: string[]): string => this.evaluate(inner, locals, depth + 1);
    const values = splitValues(tokens);
    let text = "";
    for (const [index, [first = "", ...rest]] of values.entries()) {
      if (text.length > MAX_VALUE_LENGTH) break;
      if (first === "if")
        return text + this.#evaluateConditional([rest, ...values.slice(index + 1)], evaluateInner);
      if (first === "(" || first === "{") text += evaluateInner(rest.slice(0, -1));
      else if (rest.length > 0)
        text += this.#callFunction(first, splitTokens(rest.slice(1, -1), ",").map(evaluateInner));
      else if (first.startsWith("`")) text += `$(${stripQuotes(first)})`;
      else if (STRING_TOKEN.test(first)) text += stripQuotes(first);
      else if (first === "/") text += "/";
      // An operator that is not known, or the prefix of a string as in `x"~/a"`, may change the whole value.
      else if (first !== "+" && (!/^\w/.test(first) || STRING_TOKEN.test(values[index + 1]?.[0] ?? "")))
        return COMPUTED_VALUE;
      else if (first !== "+") text += locals?.get(first) ?? this.#getVariable(first, depth);
    }
    if (text.length <= MAX_VALUE_LENGTH) return text;
    this.#context.report("script-limit", "a variable of the justfile");
    return COMPUTED_VALUE;
  }

  /** `values` follow an `if`. A condition other than a comparison of two known strings is a choice. */
  #evaluateConditional(values: string[][], evaluate: (tokens: string[]) => string): string {
    const bodyIndex = values.findIndex(([first]) => first === "{");
    if (bodyIndex < 0) return COMPUTED_VALUE;
    const condition = values.slice(0, bodyIndex).flat();
    const operatorIndex = condition.findIndex(
      (token, index) => /^[=!]$/.test(token) && condition[index + 1] === "=",
    );
    const sides =
      operatorIndex < 0
        ? []
        : [condition.slice(0, operatorIndex), condition.slice(operatorIndex + 2)].map(evaluate);
    const holds =
      sides.length > 0 && !sides.join("").includes("$")
        ? (sides[0] === sides[1]) === (condition[operatorIndex] === "=")
        : this.#context.choose([...condition, ...sides].join(" "), [true, false]);
    return evaluate(holds ? values[bodyIndex]! : values.slice(bodyIndex + 2).flat());
  }

  #getVariable(name: string, depth: number): string {
    const assignments = this.#justfile.variables.get(name);
    if (!this.#values.has(name)) {
      // Set first, since a variable may refer to itself.
      this.#values.set(name, STYLE_CONSTANT.test(name) ? "" : COMPUTED_VALUE);
      const assignment = assignments && this.#context.choose(`${name} ${this.#justfile.path}`, assignments);
      if (assignment) this.#values.set(name, this.evaluate(assignment.tokens, undefined, depth + 1));
    }
    return this.#values.get(name)!;
  }

  #callFunction(name: string, args: string[]): string {
    const { startDirectory, variables, choose } = this.#context;
    const [first = "", fallback] = args;
    if (/^justfile_dir(?:ectory)?$/.test(name)) return getParentDirectory(this.#rootPath);
    // In an import, this is the directory of that file.
    if (/^source_dir(?:ectory)?$/.test(name) && this.#justfile.texts.length === 1)
      return getParentDirectory(this.#justfile.path);
    if (/^invocation_dir(?:ectory)?$/.test(name)) return startDirectory;
    if (/^home_dir(?:ectory)?$/.test(name)) return "${HOME}";
    if (/^env(?:_var(?:_or_default)?)?$/.test(name)) {
      const hasDotenv = [...this.#justfile.settings.keys()].some((setting) => setting.startsWith("dotenv"));
      const isSet =
        variables.has(first) || fallback === undefined || (hasDotenv && choose(first, [false, true]));
      return isSet ? (variables.get(first) ?? `\${${first}}`) : fallback;
    }
    if (name === "just_executable") return "just";
    if (name === "join")
      return args.reduce((path, part) => (part.startsWith("/") ? part : `${path}/${part}`));
    if (name === "quote") return first.includes("$") ? `"${first}"` : quoteShellWord(first);
    return name === "shell" ? `$(${first})` : COMPUTED_VALUE;
  }
}

export function stripQuotes(token: string): string {
  const quoteLength = token.length >= 6 && /^(?:'''|"""|```)/.test(token) ? 3 : 1;
  const text = token.slice(quoteLength, -quoteLength);
  return token.startsWith('"')
    ? text.replaceAll(/\\(["\\n])/g, (_match, character: string) => (character === "n" ? "\n" : character))
    : text;
}
