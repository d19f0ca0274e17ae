import { appendArguments, type CallArgument, type Definition, type TaskContext } from "./definition.ts";
import type { TaskCall } from "./task-call.ts";
import { createLocator, getField, getTable, isRecord, readDocument, toStrings } from "./task-document.ts";
import { splitReference, TaskPlanner, type TaskScope } from "./task-planner.ts";

/** A static method, or the class of a console command. */
const PHP_CALLBACK = /^[^\s@]*::\S*$|^\S*\\\S*Command$/;

/** Returns the scripts of `composer.json` that `call` runs, by name or as the handlers of events. */
export function resolveComposerScripts(call: TaskCall, context: TaskContext): Definition[] {
  const { files, cwd, report } = context;
  const isLifecycle = call.selection === "lifecycle";
  if (call.names.length === 0 || (isLifecycle && call.skipsHooks)) return [];
  const path = `${cwd}/composer.json`;
  const document =
    isLifecycle && !files.findFile(cwd, ["composer.json"]) ? undefined : readDocument(path, context);
  if (!document) return [];
  const scripts = getTable(document.table, "scripts");
  const planner = new TaskPlanner(context);
  let variables = context.variables;

  const planCommand = (
    source: string,
    args: CallArgument[],
    addStep: (text: string, definedText: string) => void,
  ): void => {
    const command = source.replaceAll(/ ?@no_additional_args/g, "");
    const passedArgs = command === source ? args : [];
    const [reference, ...referenceArgs] = splitReference(command);
    const [, name, value = ""] = /^@putenv ([^=]*)=?(.*)$/s.exec(command) ?? [];
    if (name !== undefined) variables = new Map(variables).set(name, value);
    else if (PHP_CALLBACK.test(command)) {
      if (command !== "Composer\\Config::disableProcessTimeout") report("task-not-understood", command);
    } else if (/^@(?!(?:php|composer) )/.test(command))
      planScript(reference!.text.slice(1), [
        ...referenceArgs.filter(({ text }) => text !== "@additional_args"),
        ...passedArgs,
      ]);
    else {
      const [before = "", after = ""] = command.replace(/^@/, "").split("@additional_args");
      addStep(`${appendArguments(before, passedArgs)}${after}`, command);
    }
  };
  const planScript = (name: string, args: CallArgument[]): void => {
    const value = getField(scripts, name);
    if (value === undefined) return report("task-missing", name, files.getDisplayPath(path));
    // A plugin gives a table its meaning, as Symfony Flex does for `auto-scripts`.
    if (isRecord(value)) return report("task-not-understood", name);
    const plan = (): void => {
      const locate = createLocator(document, ["scripts", name]);
      let scope: TaskScope | undefined;
      for (const source of toStrings(value)) {
        if (!planner.admitItem(name)) return;
        const location = locate(source);
        planCommand(source, args, (text, definedText) => {
          if (scope?.shellState.variables !== variables)
            scope = { kind: "task", name, path, cwd, shellState: { variables } };
          planner.addSteps(scope, [{ text, definedText, language: "bash", ...location }]);
        });
      }
    };
    planner.planTask(name, name, plan, true);
  };

  const aliases = Object.entries(getTable(document.table, "scripts-aliases"));
  const names = call.names.map(
    ({ text }) => aliases.find(([, list]) => toStrings(list).includes(text))?.[0] ?? text,
  );
  // Without a lock file, an install is an update.
  const isUpdate =
    isLifecycle && names.includes("pre-install-cmd") && !files.findFile(cwd, ["composer.lock"]);
  if (Object.hasOwn(scripts, "pre-command-run")) planScript("pre-command-run", []);
  for (const name of isUpdate ? names.map((event) => event.replace("-install-cmd", "-update-cmd")) : names)
    if (!isLifecycle || Object.hasOwn(scripts, name)) planScript(name, call.args);
  return planner.definitions;
}
