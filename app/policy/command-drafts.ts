import { parseCommand } from "../programs/canonical-commands.ts";
import { findProgramSpec } from "../programs/registry.ts";
import type { InvocationFact } from "../protocol/request-facts.ts";

const DRAFTED_OPTION = /^(?:-[rRfD]|--(?:force|hard|delete|recursive))$/;

/** Proposes a pattern that matches the main one of `invocations`. */
export function draftCommandPattern(invocations: readonly InvocationFact[]): string {
  const named = invocations.filter(({ program, isTask }) => program !== "" && !isTask);
  const { program, args } = named.find(isMainInvocation) ?? named[0] ?? { program: "", args: [] };
  const spec = findProgramSpec(program);
  const line = parseCommand(spec, [...args]);
  const words = [...line.subcommands, ...line.operands].map(({ text }) => text);
  const actsOnFiles = spec?.effects !== undefined && spec.subcommands === undefined;
  const leadingWords = actsOnFiles ? [] : words.slice(0, words[0] === "run" || program === "gh" ? 2 : 1);
  const otherIndex = leadingWords.findIndex((word) => !/^[\w./:][\w./:-]*$/.test(word));
  const switches = [...line.options].flatMap(([name, values]) =>
    DRAFTED_OPTION.test(name) && values.length === 0 ? name : [],
  );
  // After a wrapper's command or a script, an option would be read as theirs.
  const { wraps, interpreter } = line.commands.at(-1)!;
  const endsOptions = interpreter !== undefined || wraps?.operands === "command";
  return [
    /\s/.test(program) ? `"${program}"` : program,
    ...leadingWords.slice(0, otherIndex < 0 ? undefined : otherIndex),
    ...(endsOptions ? [] : switches),
  ].join(" ");
}

function isMainInvocation({ program }: InvocationFact): boolean {
  const spec = findProgramSpec(program);
  return program !== "cd" && !spec?.wraps && !spec?.readOnly && spec?.interpreter?.language !== "shell";
}
