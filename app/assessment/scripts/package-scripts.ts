import { findProgramSpec } from "../../programs/registry.ts";
import { UNFOLLOWED_RUNNERS } from "../../programs/task-runner.ts";
import { INSTALL_SCRIPTS } from "../../programs/specs/task-runners.ts";
import {
  appendArguments,
  type CallArgument,
  type Definition,
  type TaskContext,
  toKnownArgument,
} from "./definition.ts";
import type { PackageManifest } from "./package-manifest.ts";
import { listAncestors } from "./script-files.ts";
import { readPackageSettings } from "./package-settings.ts";
import type { TaskCall } from "./task-call.ts";
import { TaskPlanner } from "./task-planner.ts";
import {
  findPackage,
  findWorkspaceRoot,
  listWorkspaces,
  matchesWildcard,
  selectPackages,
} from "./workspaces.ts";

/** Returns the `package.json` scripts that `call` runs, in order. */
export function resolvePackageScripts(call: TaskCall, context: TaskContext): Definition[] {
  const { selection, names, skipsHooks } = call;
  const { files, cwd, report } = context;
  if (names.length === 0 || (selection === "lifecycle" && skipsHooks)) return [];
  const manifests = listPackages(call, context);
  const planner = new TaskPlanner(context);
  for (const manifest of manifests) {
    const definitions = names.flatMap(({ text }) =>
      selection === "lifecycle"
        ? createDefinition(manifest, text, [], context)
        : resolveSelector(manifest, text, call, context),
    );
    addScripts(planner, definitions, call, context);
  }
  if (call.runner.installsBeforeRun && selection !== "lifecycle") reportImplicitInstall(context);
  const name = names[0]!.text;
  if (planner.definitions.length > 0 || selection === "lifecycle") return planner.definitions;
  if (selection === "bare") {
    // A name that is no script, no program and no file may be a verb that starts scripts.
    const paths = [
      `${cwd}/${name}`,
      ...listAncestors(cwd).map((directory) => `${directory}/node_modules/.bin/${name}`),
    ];
    if (!findProgramSpec(name) && !UNFOLLOWED_RUNNERS.has(name) && !paths.some((path) => files.exists(path)))
      report("task-name-unknown", name);
    return [];
  }
  if (manifests.length > 0)
    report(
      "task-missing",
      name,
      manifests.length > 1 ? "any workspace" : files.getDisplayPath(manifests[0]!.path),
    );
  else if (!files.findFileUpwards(cwd, ["package.json"])) report("script-missing", "package.json");
  return [];
}

function listPackages(call: TaskCall, context: TaskContext): PackageManifest[] {
  const { variables, report } = context;
  const { selection, names, workspaces, selectsAllWorkspaces, runner } = call;
  const manifests = selectPackages(call, context);
  if (selectsAllWorkspaces || workspaces.length > 0) {
    // Without workspaces, pnpm takes every package below the directory.
    if (!runner.defaultsToAllWorkspaces && !findWorkspaceRoot(context))
      report("task-not-understood", "A selection of packages outside a workspace");
    // A script that runs its namesakes in all packages is left out.
    const isCaller = ({ path }: PackageManifest): boolean =>
      path === variables.get("npm_package_json") && names[0]!.text === variables.get("npm_lifecycle_event");
    return manifests.filter((manifest) => !isCaller(manifest));
  }
  const isInstall = selection === "lifecycle" && names.some(({ text }) => text === "install");
  const root = isInstall ? findWorkspaceRoot(context) : undefined;
  const members = root ? [...listWorkspaces(root, context), ...findPackage(root.directory, context)] : [];
  return members.includes(manifests[0]!) ? members : manifests;
}

/** Since version 11, pnpm installs outdated dependencies before it runs a script. A script's own calls find none. */
function reportImplicitInstall(context: TaskContext): void {
  if (context.variables.has("npm_lifecycle_event")) return;
  const root = findWorkspaceRoot(context);
  const manifests = [
    ...findPackage(root?.directory ?? context.cwd, context),
    ...(root ? listWorkspaces(root, context) : []),
  ];
  if (/^pnpm@(?:\d|10)\./.test(manifests[0]?.packageManager ?? "")) return;
  const name = INSTALL_SCRIPTS.find((script) => manifests.some(({ scripts }) => scripts.has(script)));
  if (name && !readPackageSettings(context.cwd, context).skipsInstall)
    context.report("task-implicit-install", name);
}

/** Adds `definitions`, which are scripts of one package, in the language of its shell. */
export function addScripts(
  planner: TaskPlanner,
  definitions: Definition[],
  call: TaskCall,
  context: TaskContext,
): void {
  const [first] = definitions;
  if (!first || !planner.admitItem(first.name)) return;
  const settings = readPackageSettings(first.cwd, context);
  const shells = call.shell ? [call.shell] : settings.shells;
  const language = planner.selectLanguage(
    context.choose(first.path, shells.length > 0 ? shells : ["sh"]),
    first.cwd,
  );
  planner.addDefinitions(
    definitions.map((definition) => ({
      ...definition,
      steps: definition.steps.map((step) => ({ ...step, language })),
    })),
  );
}

function resolveSelector(
  manifest: PackageManifest,
  selector: string,
  call: TaskCall,
  context: TaskContext,
): Definition[] {
  const { acceptsPatterns, runner } = call;
  // `run-s "build -- --watch"` passes arguments.
  const [pattern = "", ...words] = acceptsPatterns ? selector.split(/\s+/) : [selector];
  const args = [...words.filter((text) => text !== "--").map(toKnownArgument), ...call.args];
  let names = acceptsPatterns
    ? [...manifest.scripts.keys()].filter((name) => matchesScriptPattern(pattern, name))
    : [pattern].filter((name) => manifest.scripts.has(name));
  // pnpm runs all three, and npm the other two if there is no `restart`.
  if (pattern === "restart" && runner.shorthands && (names.length === 0 || runner.reservedVerbs))
    return ["stop", ...names, "start"].flatMap((name) => resolveScript(manifest, name, args, call, context));
  if (names.length === 0 && pattern === "start" && runner.shorthands) names = ["start"];
  return names.flatMap((name) => resolveScript(manifest, name, args, call, context));
}

/** Returns the script `name` with its pre and post scripts, or nothing if there is none. */
export function resolveScript(
  manifest: PackageManifest,
  name: string,
  args: CallArgument[],
  call: TaskCall,
  context: TaskContext,
): Definition[] {
  const { scripts, directory } = manifest;
  if (
    name === "start" &&
    !scripts.has(name) &&
    call.runner.shorthands &&
    context.files.findFile(directory, ["server.js"])
  )
    scripts.set(name, { text: "node server.js", line: 1 });
  if (!scripts.has(name)) return [];
  const hasHooks = runsHooks(call, manifest, context);
  const createHook = (prefix: string, order: "before" | "after"): Definition[] =>
    hasHooks ? createDefinition(manifest, prefix + name, [], context, { order, name }) : [];
  return [
    ...createHook("pre", "before"),
    ...createDefinition(manifest, name, args, context),
    ...createHook("post", "after"),
  ];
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
  { files }: TaskContext,
): boolean {
  if (skipsHooks || runner.runsHooks !== "classic-only") return !skipsHooks && runner.runsHooks === true;
  if (manifest.packageManager.startsWith("yarn@")) return manifest.packageManager.startsWith("yarn@1.");
  return files.findFileUpwards(manifest.directory, [".yarnrc.yml"]) === undefined;
}

function createDefinition(
  { path, directory, scripts }: PackageManifest,
  name: string,
  args: CallArgument[],
  context: TaskContext,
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
  const variables = new Map(context.variables)
    .set("INIT_CWD", context.startDirectory)
    .set("npm_execpath", "npm")
    .set("npm_package_json", path)
    .set("npm_lifecycle_event", name);
  return [{ kind: "script", name, path, cwd: directory, steps: [step], shellState: { variables }, relation }];
}
