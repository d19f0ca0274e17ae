import type { Definition, TaskContext } from "./definition.ts";
import type { PackageManifest } from "./package-manifest.ts";
import { addScripts, resolveScript } from "./package-scripts.ts";
import type { TaskCall } from "./task-call.ts";
import { findDocument, getField, type Table, toStrings } from "./task-document.ts";
import { TaskPlanner } from "./task-planner.ts";
import { findPackage, findWorkspaceRoot, listWorkspaces, selectPackages } from "./workspaces.ts";

const CONFIG_NAMES = ["turbo.json", "turbo.jsonc"];
const ROOT_PACKAGE = "//";
/** In a package's list, it stands for the list of the root configuration. */
const INHERITED_ITEMS = "$TURBO_EXTENDS$";

/** Returns the scripts that Turborepo runs, each after those of its `dependsOn`. */
export function resolveTurboTasks(call: TaskCall, context: TaskContext): Definition[] {
  const { report } = context;
  const workspaceRoot = findWorkspaceRoot(context);
  const [root] = findPackage(workspaceRoot?.directory ?? context.cwd, context);
  if (call.names.length === 0) return [];
  if (!root) {
    report("script-missing", "package.json");
    return [];
  }
  const workspaces = workspaceRoot ? listWorkspaces(workspaceRoot, context) : [];
  const packagesByName = new Map([
    ...workspaces.map((manifest) => [manifest.name, manifest] as const),
    [ROOT_PACKAGE, root],
  ]);
  const rootConfig = findDocument(root.directory, CONFIG_NAMES, context)?.table;
  const planner = new TaskPlanner(context);
  const getPackageName = (manifest: PackageManifest): string =>
    manifest === root ? ROOT_PACKAGE : (manifest.name ?? "");

  const listReferences = (manifest: PackageManifest, name: string, key: string): string[] => {
    const task = findTask(rootConfig, `${getPackageName(manifest)}#${name}`) ?? findTask(rootConfig, name);
    const config =
      manifest === root ? undefined : findDocument(manifest.directory, CONFIG_NAMES, context)?.table;
    const base = toStrings(config?.extends).find((item) => item !== ROOT_PACKAGE);
    if (base) report("task-not-understood", `"extends": "${base}"`);
    return toStrings(getField(findTask(config, name), key) ?? INHERITED_ITEMS).flatMap((item) =>
      item === INHERITED_ITEMS ? toStrings(getField(task, key)) : item,
    );
  };
  const planReference = (reference: string, manifests: PackageManifest[]): void => {
    const [, caret, packageName, name = ""] = /^(\^)?(?:([^#]*)#)?(.*)$/s.exec(reference)!;
    const names = caret ? manifests.flatMap(({ dependencyNames }) => dependencyNames) : [packageName];
    const owners =
      caret || packageName ? names.flatMap((owner) => packagesByName.get(owner) ?? []) : manifests;
    for (const manifest of owners) planTask(manifest, name);
  };
  const planTask = (manifest: PackageManifest, name: string): void => {
    const label = `${getPackageName(manifest)}#${name}`;
    planner.planTask(label, `${manifest.path}#${name}`, () => {
      for (const key of ["dependsOn", "with"])
        for (const reference of listReferences(manifest, name, key)) planReference(reference, [manifest]);
      const args = call.names.some(({ text }) => text === name || text === label) ? call.args : [];
      addScripts(planner, resolveScript(manifest, name, args, call, context), call, context);
    });
  };

  const selected = selectPackages(call, context);
  for (const { text } of call.names) {
    // A script of the root is a task only if the configuration declares it.
    const isRootTask = findTask(rootConfig, `${ROOT_PACKAGE}#${text}`) !== undefined;
    const others = selected.filter((manifest) => manifest !== root || !workspaceRoot);
    planReference(
      text,
      isRootTask && (call.workspaces.length === 0 || selected.includes(root)) ? [...others, root] : others,
    );
  }
  if (planner.definitions.length === 0) report("task-missing", call.names[0]!.text, "any workspace");
  return planner.definitions;
}

/** Before version 2, the table was called `pipeline`. */
function findTask(config: Table | undefined, name: string): unknown {
  return getField(config, "tasks", name) ?? getField(config, "pipeline", name);
}
