import { createScanner } from "jsonc-parser";
import { tryParseJson } from "../../text/errors.ts";
import type { ReadContext } from "./definition.ts";
import { getParentDirectory, readManifest } from "./script-files.ts";
import { isRecord, toStrings } from "./task-document.ts";

export interface PackageManifest {
  path: string;
  directory: string;
  name: string | undefined;
  scripts: Map<string, { text: string; line: number }>;
  workspacePatterns: string[];
  dependencyNames: string[];
  packageManager: string;
}

interface ParsedManifest {
  text: string;
  manifest: PackageManifest;
}

/** The manifests that one request has parsed, by path. Each call of a script reads its manifest again. */
const parsedManifests = new WeakMap<ReadContext["files"], Map<string, ParsedManifest>>();

/** Reads the `package.json` at `path`, or reports why it cannot. */
export function readPackageManifest(path: string, context: ReadContext): PackageManifest | undefined {
  const text = readManifest(path, context);
  if (text === undefined) return undefined;
  const cache = parsedManifests.get(context.files) ?? new Map<string, ParsedManifest>();
  parsedManifests.set(context.files, cache);
  const cached = cache.get(path);
  if (cached?.text === text) return cached.manifest;
  const manifest = parseManifest(path, text, context);
  if (manifest) cache.set(path, { text, manifest });
  return manifest;
}

function parseManifest(path: string, text: string, context: ReadContext): PackageManifest | undefined {
  const json = tryParseJson(text);
  if (!isRecord(json)) {
    context.report("script-invalid", context.files.getDisplayPath(path));
    return undefined;
  }
  const { name, workspaces, packageManager, dependencies, devDependencies, optionalDependencies } = json;
  let scripts: PackageManifest["scripts"] | undefined;
  return {
    path,
    directory: getParentDirectory(path),
    name: typeof name === "string" ? name : undefined,
    get scripts() {
      return (scripts ??= parseScripts(text));
    },
    workspacePatterns: toStrings(isRecord(workspaces) ? workspaces.packages : workspaces),
    dependencyNames: [dependencies, devDependencies, optionalDependencies]
      .filter(isRecord)
      .flatMap(Object.keys),
    packageManager: typeof packageManager === "string" ? packageManager : "",
  };
}

/** `text` is valid JSON. As in `JSON.parse`, the last of duplicate keys applies, and nesting cannot overflow the stack. */
function parseScripts(text: string): PackageManifest["scripts"] {
  const scripts: PackageManifest["scripts"] = new Map();
  const scanner = createScanner(text, true);
  /** The current key at each depth. */
  const keys: string[] = [];
  let previous = "";
  let lastString = "";
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const character = text[scanner.getTokenOffset()]!;
    if (character === '"') lastString = scanner.getTokenValue();
    if (previous === ":" && keys[0] === "scripts") {
      if (keys.length === 1) scripts.clear();
      else if (keys.length === 2 && character === '"')
        scripts.set(keys[1]!, { text: lastString, line: scanner.getTokenStartLine() + 1 });
      else if (keys.length === 2) scripts.delete(keys[1]!);
    }
    if ("{[".includes(character)) keys.push("");
    else if ("}]".includes(character)) keys.pop();
    else if (character === ":") keys[keys.length - 1] = lastString;
    previous = character;
  }
  return scripts;
}
