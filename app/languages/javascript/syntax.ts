import type { Tree } from "@lezer/common";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import { getLineBounds, reportSyntaxError, scanDangerousNames } from "../code/syntax-errors.ts";
import type { TreeNode } from "../code/tree-evaluator.ts";
import { type Grammar, isTruncated, parseSyntaxTree } from "../syntax-trees.ts";

/** Valid syntax that the grammar rejects and that has no effect at run time. The parser sees spaces instead. */
const UNSUPPORTED_SYNTAX = [
  // A type predicate, a typed `catch`, and a definite assignment.
  /(?<=\): )(?:asserts )?\w{1,80} is(?=\s)/g,
  /(?<=\bcatch ?\(\w{1,80}): (?:unknown|any)(?=\))/g,
  /(?<=\b(?:let|var) \w{1,80})!(?=:)/g,
  // A generic asynchronous arrow function.
  /\basync(?= <[A-Z])/g,
  // A type among exports, and import attributes.
  /(?<=[{,]\s{1,9})type(?= \w{1,80}(?: as \w{1,80})?\s{0,9}[,}])/g,
  /(?<=["'] )(?:with|assert) \{ ?type: ?(["'])\w{1,20}\1 ?\}/g,
];
/** A type that is taken from a module. The parser sees an identifier instead. */
const IMPORT_TYPE = /(?<=(?:<|: |= |as )typeof )import\((["'])(?:node:)?[\w@/.-]{1,200}\1\)/g;
/** An error within one of these nodes is in a type, which does not run. */
const TYPE_NODE = /Type|^(?:Interface|Ambient)Declaration$|^JSXEscape$/;
/** The other valid syntax that the grammar rejects, by the text of its line. */
const VALID_LINE =
  /\btypeof import\(|[:<|] ?import\(|\bimport (?:type )?\w+ = |\bexport (?:= |type [*{])|\binfer \w|\bsatisfies\b|\b(?:declare|abstract|accessor|override) \w|^\s*(?:await )?using \w|<const \w|^\s*;?\[.*\] = |\? [\w.]+\(.*\) : |\]! [|&+*-]?=/;
/** The enclosing code interpolates a value, which U+E000 stands for, where only a string literal is valid. */
const INTERPOLATED_IMPORT = /\b(?:from|import) \ue000/;
const MAX_ANCESTOR_COUNT = 8;

/** Parses `text` in the dialect that fits it best, since `node` runs TypeScript and `tsx` runs JSX. */
export function parseJavaScript(text: string, language: string): Tree {
  // A lone CR ends a comment.
  const source = UNSUPPORTED_SYNTAX.reduce(
    (result, pattern) => result.replaceAll(pattern, (match) => " ".repeat(match.length)),
    text.replaceAll(/\r(?!\n)/g, "\n").replaceAll(IMPORT_TYPE, (match) => "_".repeat(match.length)),
  );
  const grammar: Grammar = language === "typescript" ? "typescript" : "javascript";
  const tree = parseSyntaxTree(grammar, source)!;
  const errorCount = countErrors(tree);
  const hasJsx = /<\/|\/>/.test(source);
  if (errorCount === 0 || (grammar === "typescript" && !hasJsx)) return tree;
  const alternative = parseSyntaxTree(hasJsx ? "tsx" : "typescript", source)!;
  return countErrors(alternative) < errorCount ? alternative : tree;
}

function countErrors(tree: Tree): number {
  if (isTruncated(tree)) return Infinity;
  let errorCount = 0;
  for (const cursor = tree.cursor(); cursor.next();) if (cursor.type.isError) errorCount++;
  return errorCount;
}

export function reportJavaScriptErrors(errors: TreeNode[], recorder: EffectRecorder): void {
  if (errors.length > 0 && INTERPOLATED_IMPORT.test(recorder.text)) return scanDangerousNames(recorder);
  let toleratedEnd = -1;
  for (const error of errors) {
    if (error.to <= toleratedEnd) continue;
    const [from, to] = getLineBounds(recorder.text, error.from);
    if (!isInType(error) && !VALID_LINE.test(recorder.text.slice(from, to)))
      return reportSyntaxError(recorder, error.from);
    toleratedEnd = Math.max(to, error.to);
    scanDangerousNames(recorder, from, toleratedEnd);
  }
}

function isInType(error: TreeNode): boolean {
  let node = error.parent;
  for (let count = 0; node && count < MAX_ANCESTOR_COUNT; count++, node = node.parent)
    if (TYPE_NODE.test(node.type)) return true;
  return false;
}
