import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type Node } from "jsonc-parser";
import { InputError } from "../../text/errors.ts";
import type { HookGroups } from "../agent-adapter.ts";
import { isPlainsightHook } from "../hook-command.ts";
import type { TextEditBuffer } from "./text-edit-buffer.ts";
import type { ConfigEditor } from "./editor.ts";
import { appendItem, findMember, parseObject, removeItem, replaceValue } from "./json-edits.ts";

interface InstalledHook {
  event: string;
  matcher: unknown;
  command: string;
  node: Node;
}

function findInstalledHooks(text: string): InstalledHook[] {
  const events = findMember(parseObject(text), "hooks");
  return (events?.type === "object" ? (events.children ?? []) : []).flatMap(
    ({ children: [key, groups] = [] }) =>
      (groups?.children ?? []).flatMap((group) =>
        (findMember(group, "hooks")?.children ?? []).flatMap((node) => {
          const command: unknown = findMember(node, "command")?.value;
          const matcher: unknown = findMember(group, "matcher")?.value;
          return isPlainsightHook(command) ? [{ event: String(key?.value), matcher, command, node }] : [];
        }),
      ),
  );
}

function addGroup(buffer: TextEditBuffer, event: string, group: HookGroups[string]): void {
  const root = parseObject(buffer.text);
  if (!root) {
    const isOnNewLine = buffer.getIndentAt(buffer.text.length) !== undefined;
    buffer.insert(buffer.text.length, `${isOnNewLine ? "" : "\n"}{}\n`);
    return addGroup(buffer, event, group);
  }
  const events = findMember(root, "hooks");
  if (!events) return appendItem(buffer, root, { [event]: [group] }, "hooks");
  if (events.type !== "object") throw new InputError('has a "hooks" setting that is not an object');
  const groups = findMember(events, event);
  if (!groups) return appendItem(buffer, events, [group], event);
  if (groups.type !== "array") throw new InputError(`has a "hooks.${event}" setting that is not a list`);
  appendItem(buffer, groups, group);
}

/** Returns the outermost of `hook`, its group, its event and `hooks` that contains nothing else. */
function findRemovableAncestor(hook: Node): Node {
  const group = hook.parent?.parent?.parent;
  const event = group?.parent?.parent;
  const allEvents = event?.parent?.parent;
  const nested = [hook, group, event, allEvents];
  return nested.find((node) => node?.parent?.children?.length !== 1) ?? allEvents ?? hook;
}

function isCurrentHook({ event, matcher, node }: InstalledHook, groups: HookGroups): boolean {
  return (
    matcher === groups[event]?.matcher && isDeepStrictEqual([{ ...getNodeValue(node) }], groups[event]?.hooks)
  );
}

/** Returns the first hook that differs from `groups`, or that duplicates an earlier hook of its event. */
function findStaleHook(text: string, groups: HookGroups): InstalledHook | undefined {
  return findInstalledHooks(text).find(
    (hook, index, hooks) =>
      !isCurrentHook(hook, groups) || hooks.findIndex(({ event }) => event === hook.event) < index,
  );
}

/** Rewrites `hook` at its index where possible, and otherwise removes it. An agent may record trust by index. */
function updateHook(buffer: TextEditBuffer, hook: InstalledHook, groups: HookGroups): void {
  const expected = Object.hasOwn(groups, hook.event) ? groups[hook.event] : undefined;
  const isRequired = !findInstalledHooks(buffer.text).some(
    (other) => other.event === hook.event && isCurrentHook(other, groups),
  );
  const group = hook.node.parent?.parent?.parent;
  if (expected && isRequired) {
    if (hook.matcher === expected.matcher) return replaceValue(buffer, hook.node, expected.hooks[0]);
    if (group && hook.node.parent?.children?.length === 1) return replaceValue(buffer, group, expected);
  }
  removeItem(buffer, findRemovableAncestor(hook.node));
}

/** Edits Plainsight's entries in the `hooks` object of a JSON settings file. */
export function createHooksEditor(groups: HookGroups): ConfigEditor {
  return {
    isInstalled: (text) => findInstalledHooks(text).length > 0,
    isCurrent(text) {
      const installedHooks = findInstalledHooks(text);
      const events = installedHooks.map(({ event }) => event);
      return (
        isDeepStrictEqual(events.sort(), Object.keys(groups).sort()) &&
        installedHooks.every((hook) => isCurrentHook(hook, groups))
      );
    },
    listHooks: (text) => findInstalledHooks(text).map(({ command }) => command),
    add(buffer) {
      for (const [event, group] of Object.entries(groups)) addGroup(buffer, event, group);
    },
    update(buffer) {
      // Each hook is rewritten at most once and removed at most once.
      for (
        let remainingSteps = 2 * findInstalledHooks(buffer.text).length;
        remainingSteps > 0;
        remainingSteps--
      ) {
        const hook = findStaleHook(buffer.text, groups);
        if (hook) updateHook(buffer, hook, groups);
      }
      const installedEvents = new Set(findInstalledHooks(buffer.text).map(({ event }) => event));
      for (const [event, group] of Object.entries(groups))
        if (!installedEvents.has(event)) addGroup(buffer, event, group);
    },
    remove(buffer) {
      let hook = findInstalledHooks(buffer.text)[0];
      while (hook) {
        removeItem(buffer, findRemovableAncestor(hook.node));
        hook = findInstalledHooks(buffer.text)[0];
      }
    },
  };
}
