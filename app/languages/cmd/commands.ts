import { sliceWord } from "../../analysis/graph/shell-words.ts";
import type { FindingType } from "../../findings/catalog.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import type { Span } from "../../text/span.ts";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import { concatenate, getStaticText, type Value } from "../code/values.ts";

interface WindowsCommand {
  name: RegExp;
  /** Tested against the arguments, joined by spaces. */
  arguments?: RegExp;
  /** What it does to its operands. `copies` and `moves` write the last one. */
  effect?: "deletes" | "deletes-directories" | "reads" | "copies" | "moves" | "changes-directory";
  finding?: FindingType;
}

const SWITCHES = /^(?:\/[a-z?-](?::\S{0,20})?){1,8}$/i;

/** The built-in commands of cmd, and the system programs that take their options with a slash. */
const WINDOWS_COMMANDS: WindowsCommand[] = [
  { name: /^(?:rd|rmdir)$/, effect: "deletes-directories" },
  { name: /^(?:del|erase)$/, effect: "deletes" },
  { name: /^(?:type|more)$/, effect: "reads" },
  { name: /^x?copy$/, effect: "copies" },
  { name: /^(?:move|ren|rename)$/, effect: "moves" },
  { name: /^(?:cd|chdir|pushd)$/, effect: "changes-directory" },
  { name: /^format$/, arguments: /(?:^| )[a-z]:/i, finding: "erases-disk" },
  { name: /^diskpart$/, finding: "erases-disk" },
  { name: /^(?:vssadmin|wbadmin|wmic)$/, arguments: /\bdelete\b/i, finding: "destroys-infrastructure" },
  { name: /^reg$/, arguments: /^(?:add|delete|import|restore)\b/i, finding: "changes-system" },
  { name: /^(?:sc|net)$/, arguments: /^(?:stop|delete|config|create)\b/i, finding: "changes-system" },
  { name: /^net$/, arguments: /^(?:user|localgroup) .*\/(?:add|delete)/i, finding: "changes-accounts" },
  { name: /^bcdedit$/, arguments: /\/(?:set|delete)/i, finding: "changes-system" },
  { name: /^schtasks$/, arguments: /\/(?:create|delete|change)/i, finding: "schedules-work" },
  { name: /^taskkill$/, arguments: /\/(?:im|fi)\b/i, finding: "stops-matching-processes" },
  { name: /^(?:takeown|icacls)$/, arguments: /\/[rt]\b/i, finding: "changes-permissions-recursively" },
  { name: /^wevtutil$/, arguments: /^(?:cl|clear-log)\b/i, finding: "erases-records" },
  { name: /^runas$/, finding: "elevates-privileges" },
  {
    name: /^(?:echo|dir|cls|md|mkdir|popd|pause|exit|goto|title|ver|shift|setlocal|endlocal|color|chcp|where)$/,
  },
];

export function isSwitch(value: Value): boolean {
  return SWITCHES.test(getStaticText(value) ?? "");
}

/** Records `argv` if it is one of `WINDOWS_COMMANDS`, and returns whether it is. */
export function recordWindowsCommand(
  [program, ...args]: Value[],
  span: Span,
  recorder: EffectRecorder,
): boolean {
  const name =
    getStaticText(program)
      ?.toLowerCase()
      .replace(/^.*[/\\]|\.(?:exe|com)$/g, "") ?? "";
  const candidates = WINDOWS_COMMANDS.filter((candidate) => candidate.name.test(name));
  if (candidates.length === 0 || !recorder.consumeBudget(args, span)) return false;
  const argumentText = args.map(({ word }) => word.text).join(" ");
  const command = candidates.find((candidate) => candidate.arguments?.test(argumentText) ?? true);
  if (!command) return false;
  // Only an invocation has the secret arguments that its spec declares.
  if (findProgramSpec(name)?.secrets) recorder.startProgram([program!, ...args], span);
  else recorder.recordBuiltin(program!);
  if (argumentText === "/?") return true;
  if (command.finding) recorder.report(command.finding, span, name);
  const operands = args.filter((argument) => !isSwitch(argument));
  const isRecursive = args.some((argument) => isSwitch(argument) && /\/s/i.test(argument.word.text));
  for (const [index, operand] of operands.entries()) {
    const isDestination = index > 0 && index === operands.length - 1;
    recordOperand(
      command.effect,
      expandWindowsPath(operand),
      { isRecursive, isDestination, firstOperand: operands[0]! },
      recorder,
    );
  }
  return true;
}

function recordOperand(
  effect: WindowsCommand["effect"],
  path: Value,
  {
    isRecursive,
    isDestination,
    firstOperand,
  }: { isRecursive: boolean; isDestination: boolean; firstOperand: Value },
  recorder: EffectRecorder,
): void {
  // Without `/s`, `rd` removes only an empty directory.
  if (effect === "deletes" || (effect === "deletes-directories" && isRecursive))
    recorder.deletePath(path, isRecursive);
  else if (effect === "changes-directory") recorder.changeDirectory(path);
  else if ((effect === "copies" || effect === "moves") && isDestination)
    recorder.writeFile(path, {
      replacesContent: true,
      movedFrom: effect === "moves" ? firstOperand : undefined,
    });
  else if (effect === "moves") recorder.movePath(path);
  else if (effect === "reads" || effect === "copies") recorder.readFile(path);
}

/** On Windows `*.*` matches every name, and a bare drive most likely stands for its root. */
export function expandWindowsPath(path: Value): Value {
  const { word } = path;
  if (/^[a-z]:$/i.test(word.text)) return { ...path, ...concatenate([path, "\\"], word) };
  if (!/(?:^|[/\\])\*\.\*$/.test(word.text.slice(-4))) return path;
  return { ...path, word: sliceWord(word, 0, word.text.length - 2) };
}
