import { visit } from "jsonc-parser";
import { InputError } from "../../text/errors.ts";
import { isPlainsightHook } from "../hook-command.ts";
import { extractHookCommand } from "../plugin-source.ts";
import type { ConfigEditor } from "./editor.ts";

function isInstalled(text: string): boolean {
  return text.includes("Written by `plainsight connect") || isPlainsightHook(text);
}

function listHooks(text: string): (string | string[])[] {
  const argv = extractHookCommand(text);
  if (argv) return [argv];
  const literals: unknown[] = [];
  visit(text, { onLiteralValue: (value) => void literals.push(value) });
  return literals.filter(isPlainsightHook);
}

/** Edits a file that Plainsight owns entirely. */
export function createOwnedFileEditor(content: string): ConfigEditor {
  return {
    isInstalled,
    isCurrent: (text) => text === content,
    listHooks,
    add(buffer) {
      if (buffer.text.trim()) throw new InputError("was not written by Plainsight; move it away first");
      buffer.insert(0, content);
    },
    remove: (buffer) => buffer.replace(0, buffer.text.length),
  };
}
