import type { Command, PipelineNode, Redirection, Script, Word, WordPart } from "unbash";
import type { StaticCommand } from "../analyzer.ts";
import { getHeredocSubstitutionText, isLiteralHeredoc } from "./literal-heredocs.ts";

const INVISIBLE_CHARACTER = /[^\P{C}\t\n]|\p{Default_Ignorable_Code_Point}|[^\P{Z} ]/u;
/** Syntax that bash or zsh expands, although the parser treats it as literal text. */
const UNQUOTED_EXPANSION = /^=.|(?:^|[=:])~|[*?]|^[^{]*\{.*(?:,|\.\.)/s;
/** An unquoted glob whose only wildcards are `*` and `?`. `**` is excluded because its meaning varies by shell. */
const SIMPLE_GLOB = /^(?!=|.*\*\*)(?=.*[*?])[\w.,/@+=*?-]+$/;
const DOLLAR_EXPANSION = /\$[\w{([=~^+]/;
/** Plain text whose only expansion is `$?`. In zsh, a `[` after it would start a subscript. */
const EXIT_STATUS_TEXT = /^(?:(?:[\w=:-]*\$\?)|"[\w =:-]*\$\?[\w =-]*")$/;

/** Returns the commands of `script` if it has only static words, joined by `&&`, `||`, `;` and `|`. */
export function getStaticCommands(script: Script, text: string): StaticCommand[] | undefined {
  // Whether bash keeps a trailing backslash depends on the preceding lines.
  if (INVISIBLE_CHARACTER.test(text) || text.endsWith("\\") || script.shebang !== undefined) return undefined;
  const commands: StaticCommand[] = [];
  const addCommands = (
    node: PipelineNode,
    precedingOperator: StaticCommand["precedingOperator"],
  ): boolean => {
    if (node.type === "Pipeline")
      return (
        node.prefixes.every(({ type }) => type === "Time") &&
        node.commands.length > 0 &&
        node.commands.every((stage, index) => addCommands(stage, index ? "|" : precedingOperator))
      );
    if (node.type !== "Command") return false;
    // Consumers of `precedingOperator` assume that a piped command's standard input is the pipe.
    if (precedingOperator === "|" && node.redirects.some(replacesInput)) return false;
    const command = toStaticCommand(node, text);
    if (command) commands.push({ ...command, ...(precedingOperator && { precedingOperator }) });
    return command !== undefined;
  };
  const isStatic = script.commands.every(({ command, background }, position) => {
    const precedingOperator = position ? ";" : undefined;
    if (background) return false;
    if (command.type !== "AndOr") return addCommands(command, precedingOperator);
    return command.commands.every((node, index) =>
      addCommands(node, command.operators[index - 1] ?? precedingOperator),
    );
  });
  return isStatic && commands.length > 0 ? commands : undefined;
}

function toStaticCommand(node: Command, text: string): StaticCommand | undefined {
  if (!node.name || !isStaticWord(node.name)) return undefined;
  const command: StaticCommand = { program: node.name.value, args: [] };
  for (const item of node.prefix) {
    if (item.type !== "Assignment") continue;
    if (item.append || item.index || item.value.type !== "Word" || !isStaticWord(item.value))
      return undefined;
    (command.assignments ??= []).push(`${item.name}=${item.value.value}`);
  }
  for (const word of node.args) {
    if (word.type !== "Word") return undefined;
    const isGlob = SIMPLE_GLOB.test(word.text);
    if (isGlob) (command.globs ??= []).push(command.args.length);
    const isLiteral =
      isGlob || isStaticWord(word) || (command.program === "echo" && EXIT_STATUS_TEXT.test(word.text));
    const value = isLiteral ? word.value : getHeredocSubstitutionText(word, text);
    if (value === undefined) return undefined;
    command.args.push(value);
  }
  return node.redirects.every((redirect) => addRedirect(command, redirect)) ? command : undefined;
}

/** Records `redirect` in `command`. Returns false unless it is harmless, literal input, or output to a static path. */
function addRedirect(command: StaticCommand, redirect: Redirection): boolean {
  if (isHarmlessRedirect(redirect)) return true;
  const { descriptor, operator } = redirect;
  if (redirect.type !== "Redirect") {
    command.hasLiteralInput = true;
    if (descriptor) return false;
    return redirect.type === "HereDoc"
      ? isLiteralHeredoc(redirect)
      : !!redirect.target && isStaticWord(redirect.target);
  }
  const isStandardStream =
    !descriptor || (descriptor.type === "FileDescriptor" && [1, 2].includes(descriptor.value));
  if (!isStandardStream || !/^&?>>?$/.test(operator) || !redirect.target || !isStaticWord(redirect.target))
    return false;
  // zsh reads `>!` as one operator.
  if (redirect.target.text.startsWith("!")) return false;
  (command.outputFiles ??= []).push(redirect.target.value);
  return true;
}

function isStaticWord(word: Word): boolean {
  return word.parts?.every((part) => isStaticPart(part, false)) ?? isStaticText(word.text, false);
}

function isStaticPart(part: WordPart, quoted: boolean): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every((child) => isStaticPart(child, true));
  return part.type === "SingleQuoted" || (part.type === "Literal" && isStaticText(part.text, quoted));
}

function isStaticText(text: string, quoted: boolean): boolean {
  const textWithoutEscapes = text.replaceAll(/\\[^]/g, (escape) => (escape === "\\\n" ? "" : "%"));
  return (
    !DOLLAR_EXPANSION.test(textWithoutEscapes) && (quoted || !UNQUOTED_EXPANSION.test(textWithoutEscapes))
  );
}

function isHarmlessRedirect(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || redirect.descriptor?.type === "FileDescriptorVariable") return false;
  const target = redirect.target?.text ?? "";
  return target === "/dev/null" || (redirect.operator.endsWith("&") && /^[012]$/.test(target));
}

function replacesInput({ operator, descriptor }: Redirection): boolean {
  return operator.startsWith("<") || (descriptor?.type === "FileDescriptor" && descriptor.value === 0);
}
