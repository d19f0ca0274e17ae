// The yaml package would reserialize the whole document, so these edits splice at the positions it reports.
import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isNode, isPair, isScalar, isSeq, parseDocument, stringify } from "yaml";
import type { Document, YAMLMap, YAMLSeq } from "yaml";
import { InputError } from "../../text/errors.ts";
import type { YamlSetting } from "../agent-adapter.ts";
import { isRecord, getValueAtPath } from "../values.ts";
import type { TextEditBuffer, Splice } from "./text-edit-buffer.ts";
import type { ConfigEditor } from "./editor.ts";

type Collection = YAMLMap | YAMLSeq;

function parseYamlDocument(text: string): Document {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (error) {
    const cause = error.code.replaceAll("_", " ").toLowerCase();
    throw new InputError(`is not valid YAML (${cause} on line ${error.linePos?.[0].line})`);
  }
  return document;
}

/** Returns a copy of the values in which an alias shares nothing with its anchor. */
function parseValues(text: string): unknown {
  return JSON.parse(JSON.stringify(parseYamlDocument(text).toJS() ?? null));
}

function hasSetting(values: unknown, setting: YamlSetting): boolean {
  const value = getValueAtPath(values, setting.path);
  return "member" in setting
    ? Array.isArray(value) && value.includes(setting.member)
    : value === setting.value;
}

/** Returns `values` as expected after `setting` is applied. */
function applySetting(values: unknown, setting: YamlSetting, depth = 0): unknown {
  const key = setting.path[depth];
  const createConflictError = (problem: string): Error =>
    new InputError(
      depth === 0
        ? `does not contain YAML settings`
        : `sets ${setting.path.slice(0, depth).join(".")} to ${problem}`,
    );
  if (key !== undefined) {
    const map = values ?? {};
    if (!isRecord(map)) throw createConflictError("something other than a mapping");
    return { ...map, [key]: applySetting(map[key], setting, depth + 1) };
  }
  if ("member" in setting) {
    const list = values ?? [];
    if (!Array.isArray(list)) throw createConflictError("something other than a list");
    return [...(list as unknown[]), setting.member];
  }
  if (values && !setting.replaces.includes(String(values)))
    throw createConflictError(
      `${JSON.stringify(values)}, which Plainsight would have to replace; remove that setting first`,
    );
  return setting.value;
}

/** Returns the start offset of `item`, and the end of its last value: trailing comments belong to what follows. */
function getSpan(item: unknown): [number, number] {
  if (isPair(item)) return [getSpan(item.key)[0], getSpan(item.value ?? item.key)[1]];
  const [start = 0, end = 0] = (isNode(item) && item.range) || [];
  return [start, isCollection(item) && !item.flow ? getSpan(item.items.at(-1))[1] : end];
}

function getNextLineStart({ text }: TextEditBuffer, offset: number): number {
  return offset > 0 && text[offset - 1] === "\n" ? offset : text.indexOf("\n", offset) + 1 || text.length;
}

const formatInline = (value: unknown): string =>
  stringify(value, { collectionStyle: "flow", lineWidth: 0 }).trim();

function insertLines(buffer: TextEditBuffer, offset: number, value: unknown, indent: string): void {
  const lines = stringify(value).replace(/^(?=.)/gm, indent);
  buffer.insert(offset, buffer.getLineStart(offset) === offset ? lines : `\n${lines.trimEnd()}`);
}

/** Adds the one entry of `addition`, a mapping or a list, to the end of a collection of its kind. */
function extendCollection(buffer: TextEditBuffer, collection: Collection, addition: unknown): void {
  const [start, end] = getSpan(collection);
  if (!collection.flow)
    return insertLines(
      buffer,
      getNextLineStart(buffer, end),
      addition,
      " ".repeat(start - buffer.getLineStart(start)),
    );
  const entry = formatInline(addition).slice(1, -1).trim();
  const last = collection.items.at(-1);
  if (last) buffer.insert(getSpan(last)[1], `, ${entry}`);
  else buffer.insert(start + 1, entry);
}

function addSetting(buffer: TextEditBuffer, setting: YamlSetting): void {
  const buildValueAtDepth = (depth: number): unknown => applySetting(undefined, setting, depth);
  let node: unknown = parseYamlDocument(buffer.text).contents;
  if (!isMap(node)) return insertLines(buffer, buffer.text.length, buildValueAtDepth(0), "");
  let depth = 0;
  for (const key of setting.path) {
    if (!isMap(node) || !node.has(key)) break;
    node = node.get(key, true);
    depth++;
  }
  if (isCollection(node)) return extendCollection(buffer, node, buildValueAtDepth(depth));
  const [start, end] = getSpan(node);
  if (start < end) return buffer.replace(start, end, formatInline(buildValueAtDepth(depth)));
  buffer.insert(buffer.text.lastIndexOf(":", start) + 1, ` ${formatInline(buildValueAtDepth(depth))}`);
}

function removeItem(buffer: TextEditBuffer, collection: Collection, index: number): void {
  const [start, end] = getSpan(collection.items[index]);
  if (!collection.flow) return buffer.replace(buffer.getLineStart(start), getNextLineStart(buffer, end));
  const previous = collection.items[index - 1];
  const next = collection.items[index + 1];
  if (previous) buffer.replace(getSpan(previous)[1], end);
  else buffer.replace(start, next ? getSpan(next)[0] : end);
}

/** Removes the setting, with every collection around it that contains nothing else. */
function removeSetting(buffer: TextEditBuffer, setting: YamlSetting): void {
  const ancestors: [Collection, number][] = [];
  let node: unknown = parseYamlDocument(buffer.text).contents;
  for (const key of setting.path) {
    if (!isMap(node)) return;
    ancestors.push([node, node.items.findIndex((pair) => isScalar(pair.key) && pair.key.value === key)]);
    node = node.get(key, true);
  }
  if ("member" in setting && isSeq(node))
    ancestors.push([node, node.items.findIndex((item) => isScalar(item) && item.value === setting.member)]);
  const outermost = ancestors.findLast(([collection], depth) => depth === 0 || collection.items.length > 1);
  if (outermost && ancestors.every(([, index]) => index >= 0)) removeItem(buffer, ...outermost);
}

function isNamedPlainsight(setting: YamlSetting): boolean {
  return ("member" in setting ? setting.member : setting.value) === "plainsight";
}

/** Reverts a setting that `add` wrote over `replacedText`: restores the user's value, or removes the setting. */
function revertSetting(buffer: TextEditBuffer, setting: YamlSetting, replacedText: string): void {
  const node = parseYamlDocument(buffer.text).getIn(setting.path, true);
  const replacedValue = replacedText.replace(/^(["'])(.*)\1$/, "$2");
  if ("replaces" in setting && setting.replaces.includes(replacedValue) && isScalar(node))
    buffer.replace(...getSpan(node), replacedText);
  else removeSetting(buffer, setting);
}

/** Edits Plainsight's settings in a YAML file. */
export function createYamlEditor(settings: YamlSetting[]): ConfigEditor {
  const listAppliedSettings = (text: string): YamlSetting[] => {
    const values = parseValues(text);
    return settings.filter((setting) => hasSetting(values, setting));
  };
  // A value that does not name Plainsight may be the user's own.
  const isInstalled = (text: string): boolean => listAppliedSettings(text).some(isNamedPlainsight);
  const createEditError = (setting: YamlSetting): Error =>
    new InputError(
      `cannot be edited in place at ${setting.path.join(".")}, as happens with anchors and merge keys`,
    );
  return {
    isInstalled,
    isCurrent: (text) => listAppliedSettings(text).length === settings.length,
    listHooks: () => [],
    add(buffer) {
      for (const setting of settings) {
        const values = parseValues(buffer.text);
        if (hasSetting(values, setting)) continue;
        const expected = applySetting(values, setting);
        addSetting(buffer, setting);
        const isValid = parseDocument(buffer.text).errors.length === 0;
        if (!isValid || !isDeepStrictEqual(parseValues(buffer.text), expected))
          throw createEditError(setting);
      }
    },
    remove(buffer, undo: Splice[] = []) {
      // `add` records one splice for each setting, newest first, and none for a last setting that was already applied.
      const splices = undo.toReversed();
      const getSplice = (setting: YamlSetting): Splice | undefined => splices[settings.indexOf(setting)];
      const isInstalledSetting = (setting: YamlSetting): boolean =>
        isNamedPlainsight(setting) || getSplice(setting) !== undefined;
      for (const setting of listAppliedSettings(buffer.text).filter(isInstalledSetting))
        revertSetting(buffer, setting, getSplice(setting)?.text ?? "");
      const remainingSetting = listAppliedSettings(buffer.text).find(isInstalledSetting);
      if (remainingSetting) throw createEditError(remainingSetting);
    },
  };
}
