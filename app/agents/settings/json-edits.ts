// jsonc-parser's own `modify` reformats the lines around an edit, so these edits only insert and delete.
import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import { InputError } from "../../text/errors.ts";
import type { TextEditBuffer } from "./text-edit-buffer.ts";

const COMMENT = String.raw`//[^\r\n]*|/\*[^]*?\*/`;
const REST_OF_LINE = new RegExp(String.raw`^(?:[ \t]*(?:${COMMENT}))*`);
const TOKENS = new RegExp(`${COMMENT}|,`, "g");

const getEndOffset = (node: Node): number => node.offset + node.length;

/** Returns the root object, or undefined for only whitespace and comments. Throws on invalid JSON. */
export function parseObject(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\ufeff/, " "), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [error] = errors;
  if (error) {
    const cause = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    const line = text.slice(0, error.offset).split(/\r\n?|\n/).length;
    throw new InputError(`is not valid JSON (${cause} on line ${line})`);
  }
  if (root && root.type !== "object") throw new InputError("does not contain a JSON object");
  return root;
}

/** The last of duplicate keys, as with `JSON.parse`. */
export function findMember(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** Returns the offset of the comma after `item`, if there is one. */
function findCommaAfter({ text }: TextEditBuffer, item: Node): number | undefined {
  const siblings = item.parent?.children ?? [];
  const limit = siblings[siblings.indexOf(item) + 1]?.offset ?? getEndOffset(item.parent ?? item);
  const comma = [...text.slice(getEndOffset(item), limit).matchAll(TOKENS)].find(([token]) => token === ",");
  return comma && getEndOffset(item) + comma.index;
}

/** Returns the document's indentation unit, or undefined for a single-line document. */
function getIndentUnit(buffer: TextEditBuffer, node: Node): string | undefined {
  if (node.parent) return getIndentUnit(buffer, node.parent);
  const first = node.children?.[0];
  return first ? buffer.getIndentAt(first.offset) : "  ";
}

/** Adds a last item to an array, or with a `key` to an object, formatted like its siblings. */
export function appendItem(buffer: TextEditBuffer, container: Node, value: unknown, key?: string): void {
  const unit = getIndentUnit(buffer, container);
  const renderItem = (indent: string | undefined): string => {
    const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
    if (indent === undefined) return name + JSON.stringify(value);
    return `\n${name}${JSON.stringify(value, undefined, unit)}`.replaceAll("\n", `\n${indent}`);
  };
  const skipComments = (offset: number): number =>
    offset + (REST_OF_LINE.exec(buffer.text.slice(offset))?.[0].length ?? 0);

  const last = container.children?.at(-1);
  if (!last) {
    const contentStart = container.offset + 1;
    if (unit === undefined) return buffer.insert(contentStart, renderItem(undefined));
    const outerIndent = /^[ \t]*/.exec(buffer.text.slice(buffer.getLineStart(container.offset)))?.[0] ?? "";
    const closesOnOwnLine = buffer.getIndentAt(getEndOffset(container) - 1) !== undefined;
    return buffer.insert(
      skipComments(contentStart),
      renderItem(outerIndent + unit) + (closesOnOwnLine ? "" : `\n${outerIndent}`),
    );
  }
  const indent = buffer.getIndentAt(last.offset);
  const comma = findCommaAfter(buffer, last);
  const end = comma === undefined ? getEndOffset(last) : comma + 1;
  buffer.insert(
    indent === undefined ? end : skipComments(end),
    renderItem(indent) + (comma === undefined ? "" : ","),
  );
  if (comma === undefined) buffer.insert(getEndOffset(last), ",");
}

/** Replaces the value at `node`, keeping its index and indentation. */
export function replaceValue(buffer: TextEditBuffer, node: Node, value: unknown): void {
  const indent = buffer.getIndentAt(node.offset);
  const text = JSON.stringify(
    value,
    undefined,
    indent === undefined ? undefined : getIndentUnit(buffer, node),
  );
  buffer.replace(node.offset, getEndOffset(node), text.replaceAll("\n", `\n${indent}`));
}

/** Removes an array item or an object property, with its line and one comma. Comments stay. */
export function removeItem(buffer: TextEditBuffer, item: Node): void {
  const siblings = item.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(item) - 1];
  const ownComma = findCommaAfter(buffer, item);
  const previousComma = ownComma === undefined && previous ? findCommaAfter(buffer, previous) : undefined;
  if (ownComma !== undefined) buffer.replace(ownComma, ownComma + 1);

  const hasOwnLines =
    buffer.getIndentAt(item.offset) !== undefined &&
    /^[ \t]*[\r\n]/.test(buffer.text.slice(getEndOffset(item)));
  const getLineStart = buffer.getLineStart(item.offset);
  const lineBreak = buffer.text.endsWith("\r\n", getLineStart) ? 2 : 1;
  buffer.replace(hasOwnLines ? getLineStart - lineBreak : item.offset, getEndOffset(item));
  if (previousComma !== undefined) buffer.replace(previousComma, previousComma + 1);
}
