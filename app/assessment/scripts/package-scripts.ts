import { appendArguments, type CallArgument, type CallContext, type Definition } from "./definition.ts";
import { type PackageManifest, readPackageManifest } from "./package-manifest.ts";
import type { TaskCall } from "./task-call.ts";
import { findWorkspaceRoot, listWorkspaces, matchesWildcard, selectWorkspaces } from "./workspaces.ts";

/** Returns the `package.json` scripts that `call` runs, in order. */
export function resolvePackageScripts(call: TaskCall, context: CallContext): Definition[] {
  const { selection, names, skipsHooks } = call;
  if (names.length === 0 || (selection === "lifecycle" && skipsHooks)) return [];
  const manifests = selectPackages(call, context);
  const definitions = manifests.flatMap((manifest) =>
    selection === "lifecycle"
      ? names.flatMap(({ text }) => createDefinition(manifest, text, [], context))
      : names.flatMap(({ text }) => resolveScript(manifest, text, call, context)),
  );
  if (definitions.length === 0 && manifests.length > 0 && selection === "named")
    context.report(
      "task-missing",
      names[0]!.text,
      manifests.length > 1 ? "any workspace" : context.files.getDisplayPath(manifests[0]!.path),
    );
  return definitions;
}

function selectPackages(call: TaskCall, context: CallContext): PackageManifest[] {
  const { files, cwd, report } = context;
  const selectors = call.workspaces.map(({ text }) => text);
  const selectsWorkspaces = selectors.length > 0 || call.selectsAllWorkspaces;
  const isInstall = call.selection === "lifecycle" && call.names.some(({ text }) => text === "install");
  const root = selectsWorkspaces || call.selectsRoot || isInstall ? findWorkspaceRoot(context) : undefined;
  const path = files.findFileUpwards(call.selectsRoot && root ? root.directory : cwd, ["package.json"]);
  const nearest = path ? [readPackageManifest(path, context) ?? []].flat() : [];
  if (!root) {
    if (!path && call.selection === "named") report("script-missing", "package.json");
    return nearest;
  }
  if (!selectsWorkspaces)
    return isInstall && nearest[0]?.directory === root.directory
      ? [...listWorkspaces(root, context), ...nearest]
      : nearest;
  const workspaces = listWorkspaces(root, context);
  const selected = selectWorkspaces(workspaces, selectors, context);
  if (selected.length === 0)
    selected.push(...nearest.filter(({ name = "" }) => selectors.includes(name) || selectors.includes(".")));
  if (selected.length === 0) report("task-missing", selectors.join(" ") || "A package", "the workspaces");
  return call.selectsRoot ? [...nearest, ...selected] : selected;
}

function resolveScript(
  manifest: PackageManifest,
  selector: string,
  call: TaskCall,
  context: CallContext,
): Definition[] {
  const { acceptsPatterns, defaultsToAllWorkspaces } = call.runner;
  // `run-s "build -- --watch"` passes arguments, and `turbo run web#build` names a package.
  const [pattern = "", ...words] = acceptsPatterns ? selector.split(/\s+/) : [selector];
  const args = [
    ...words.filter((text) => text !== "--").map((text) => ({ text, isKnown: true })),
    ...call.args,
  ];
  const [packageName, qualifiedName] = defaultsToAllWorkspaces ? pattern.split("#") : [];
  if (qualifiedName && packageName !== manifest.name) return [];
  const names = acceptsPatterns
    ? [...manifest.scripts.keys()].filter((name) => matchesScriptPattern(pattern, name))
    : [qualifiedName ?? pattern].filter((name) => manifest.scripts.has(name));
  if (names.length === 0 && pattern === "restart" && call.runner.shorthands)
    return ["stop", "start"].flatMap((name) => resolveScript(manifest, name, call, context));
  if (
    names.length === 0 &&
    pattern === "start" &&
    call.runner.shorthands &&
    context.files.findFile(manifest.directory, ["server.js"])
  ) {
    manifest.scripts.set("start", { text: "node server.js", line: 1 });
    names.push("start");
  }
  const hasHooks = runsHooks(call, manifest, context);
  return names.flatMap((name) => {
    const createHook = (prefix: string, order: "before" | "after"): Definition[] =>
      hasHooks ? createDefinition(manifest, prefix + name, [], context, { order, name }) : [];
    return [
      ...createHook("pre", "before"),
      ...createDefinition(manifest, name, args, context),
      ...createHook("post", "after"),
    ];
  });
}

/** `*` matches within one `:`-separated segment, and `**` matches across them. */
function matchesScriptPattern(pattern: string, name: string): boolean {
  return (
    matchesWildcard(pattern, name) &&
    (pattern.includes("**") || pattern.split(":").length === name.split(":").length)
  );
}

function runsHooks(
  { runner, skipsHooks }: TaskCall,
  manifest: PackageManifest,
  { files }: CallContext,
): boolean {
  if (skipsHooks || runner.runsHooks !== "classic-only") return !skipsHooks && runner.runsHooks === true;
  if (manifest.packageManager.startsWith("yarn@")) return manifest.packageManager.startsWith("yarn@1.");
  return files.findFileUpwards(manifest.directory, [".yarnrc.yml"]) === undefined;
}

function createDefinition(
  { path, directory, scripts }: PackageManifest,
  name: string,
  args: CallArgument[],
  context: CallContext,
  relation?: Definition["relation"],
): Definition[] {
  const script = scripts.get(name);
  if (!script?.text) return [];
  const step = {
    text: appendArguments(script.text, args),
    definedText: script.text,
    language: "bash",
    line: script.line,
    isOneLine: true,
  };
  const variables = new Map(context.variables).set("INIT_CWD", context.cwd).set("npm_execpath", "npm");
  return [{ kind: "script", name, path, cwd: directory, steps: [step], shellState: { variables }, relation }];
}
