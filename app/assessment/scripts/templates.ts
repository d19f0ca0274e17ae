// The templates of Go, Tera and MiniJinja, as far as they have the same form.
import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import type { TaskContext } from "./definition.ts";
import { MAX_SCRIPT_BYTES } from "./script-files.ts";
import { type Table, toScalarText } from "./task-document.ts";

const TAG = /\{([{%])((?:(?!\{[{%]).){0,500}?)[}%]\}/gs;
const BLOCK_KEYWORD = /^(?:(if|range|with|for)|(else if|elif)|(else)|(end(?:if|for)?))(?![\w.-])\s*(.*)$/s;

export interface TemplateEngine extends Pick<TaskContext, "choose" | "report"> {
  /** Stands for what `evaluate` does not know. */
  computedValue: string;
  evaluate(expression: string): string | undefined;
}

/** Returns `template` with its expressions evaluated. A loop has at most one iteration. */
export function renderTemplate(template: string, engine: TemplateEngine): string {
  const { computedValue, evaluate, report } = engine;
  /** `isDecided`: no further branch of the block is taken. */
  const blocks: { isActive: boolean; isDecided: boolean }[] = [];
  let text = "";
  let offset = 0;
  let trimsStart = false;
  const appendLiteral = (end: number, trimsEnd: boolean): void => {
    const literal = trimsStart ? template.slice(offset, end).trimStart() : template.slice(offset, end);
    if (blocks.at(-1)?.isActive !== false) text += trimsEnd ? literal.trimEnd() : literal;
  };
  for (const match of template.matchAll(TAG)) {
    const source = match[2]!;
    appendLiteral(match.index, source.startsWith("-"));
    offset = match.index + match[0].length;
    trimsStart = source.endsWith("-");
    const expression = source.replaceAll(/^-|-$/g, "").trim();
    const [, opening, alternative, fallback, closing, condition = ""] = BLOCK_KEYWORD.exec(expression) ?? [];
    const isActive = blocks.at(-1)?.isActive !== false;
    if (closing) blocks.pop();
    else if (opening || alternative || fallback) {
      const isDecided = opening ? !isActive : (blocks.pop()?.isDecided ?? false);
      const isTaken = !isDecided && (fallback !== undefined || testCondition(condition, engine));
      blocks.push({ isActive: isTaken, isDecided: isDecided || isTaken });
    } else if (isActive && match[1] === "%") report("task-not-understood", match[0]);
    else if (isActive) text += evaluate(expression) ?? computedValue;
    if (text.length > MAX_SCRIPT_BYTES) {
      report("script-limit", match[0]);
      return computedValue;
    }
  }
  appendLiteral(template.length, false);
  return text;
}

/** A condition is a choice unless it is a known text. `false` and `0` may be strings, which are true. */
function testCondition(condition: string, { choose, evaluate }: TemplateEngine): boolean {
  const value = evaluate(condition);
  return value === undefined || /\$|^(?:false|0)$/.test(value)
    ? choose(`if ${condition}`, [true, false])
    : value !== "";
}

/** Returns `variables` with the entries of `tables`. One that is no scalar, or that has an expansion, is unknown. */
export function extendEnvironment(
  variables: ReadonlyMap<string, ShellValue>,
  tables: Table[],
  render: (text: string) => string = (text) => text,
): Map<string, ShellValue> {
  const environment = new Map(variables);
  for (const [name, value] of tables.flatMap((table) => Object.entries(table))) {
    const text = toScalarText(value);
    const rendered = text && render(text);
    environment.set(name, rendered?.includes("$") ? undefined : rendered);
  }
  return environment;
}
