// Evaluates a Lezer tree bottom-up, without recursion. The languages supply the meaning of each node.
import type { Tree } from "@lezer/common";
import type { SyntaxRole } from "../../text/syntax-token.ts";
import type { Call, CallTable } from "./call-spec.ts";
import { recordCall } from "./calls.ts";
import type { EffectRecorder } from "./effect-recorder.ts";
import { FunctionQueue } from "./function-queue.ts";
import { createUnion, extendName, getStaticText, type Value } from "./values.ts";

/** A name that is not found within this many enclosing functions is looked up at the top level. */
const MAX_SCOPE_DEPTH = 32;
const MAX_ITEM_COUNT = 256;

export interface TreeNode {
  type: string;
  from: number;
  to: number;
  children: TreeNode[];
  parent: TreeNode | undefined;
  value?: Value;
}

export interface TreeLanguage {
  /** The node types that have their own variables. Their bodies run after the code around them. */
  functionTypes: ReadonlySet<string>;
  /** The node types whose children may not run. */
  branchTypes: ReadonlySet<string>;
  /** Called before the node's children are evaluated. */
  enterNode: (node: TreeNode, evaluator: TreeEvaluator) => void;
  /** Called after them. Returns the node's value, if it is more than a result of its children. */
  evaluateNode: (node: TreeNode, evaluator: TreeEvaluator) => Value | undefined;
}

interface Bindings {
  values: Map<string, Value>;
  outer: Bindings | undefined;
}

/** Copies `tree`, without its comments, and records its tokens. Returns the root and the error nodes. */
export function convertTree(tree: Tree, recorder: EffectRecorder): { root: TreeNode; errors: TreeNode[] } {
  const cursor = tree.cursor();
  const root: TreeNode = {
    type: cursor.name,
    from: cursor.from,
    to: cursor.to,
    children: [],
    parent: undefined,
  };
  const errors: TreeNode[] = [];
  for (let node = root; ;) {
    if (!cursor.firstChild()) {
      while (!cursor.nextSibling()) {
        if (!cursor.parent()) return { root, errors };
        node = node.parent!;
      }
      node = node.parent!;
    }
    const { name: type, from, to } = cursor;
    const role = getRole(type);
    if (role) recorder.recordToken(from, to, role);
    node = { type, from, to, children: [], parent: node };
    if (role !== "comment") node.parent!.children.push(node);
    if (cursor.type.isError) errors.push(node);
  }
}

function getRole(type: string): SyntaxRole | undefined {
  if (type.endsWith("Comment") || type === "Hashbang") return "comment";
  if (/^(?:(?:Format|Template)?String|RegExp)$/.test(type)) return "string";
  if (type === "Interpolation" || type === "FormatReplacement") return "expansion";
  if (/^(?:[a-z]+|Boolean(?:Literal)?|None)$/.test(type)) return "keyword";
  return type.endsWith("Op") ? "operator" : undefined;
}

export class TreeEvaluator {
  readonly recorder: EffectRecorder;
  readonly #language: TreeLanguage;
  readonly #globals: Bindings = { values: new Map(), outer: undefined };
  #bindings = this.#globals;
  #branchDepth = 0;
  /** The call for which the current function is being evaluated. */
  #call: Call | undefined;
  readonly #functions: FunctionQueue<{ node: TreeNode; bindings: Bindings }>;
  /** The names that were read before any definition, as a hoisted function may be. */
  readonly #unboundNames = new Set<string>();

  constructor(language: TreeLanguage, recorder: EffectRecorder) {
    this.#language = language;
    this.recorder = recorder;
    this.#functions = new FunctionQueue(recorder.text.length);
  }

  evaluateTree(root: TreeNode): void {
    this.#evaluateBody(root);
    for (let next = this.#functions.takeNext(); next; next = this.#functions.takeNext()) {
      this.#bindings = { values: new Map(), outer: next.body.bindings };
      this.#call = next.call;
      this.#evaluateBody(next.body.node);
    }
  }

  #evaluateBody(body: TreeNode): void {
    const { functionTypes, branchTypes, enterNode, evaluateNode } = this.#language;
    const stack = [{ node: body, childIndex: 0 }];
    for (let frame = stack.at(-1); frame; frame = stack.at(-1)) {
      const child = frame.node.children[frame.childIndex++];
      if (!child) {
        frame.node.value = evaluateNode(frame.node, this);
        if (branchTypes.has(frame.node.type)) this.#branchDepth--;
        stack.pop();
        continue;
      }
      if (functionTypes.has(child.type)) {
        const functionIndex = this.#functions.define(
          { node: child, bindings: this.#bindings },
          child.to - child.from,
        );
        child.value = { ...this.recorder.createResult(child.from, child.to), functionIndex };
      } else stack.push({ node: child, childIndex: 0 });
      if (branchTypes.has(child.type)) this.#branchDepth++;
      enterNode(child, this);
    }
  }

  /** Records `call`, whose function is in `table` or is defined by the code. Returns its result. */
  recordCall(call: Call, table: CallTable): Value {
    const { functionIndex } = call.callee;
    if (functionIndex !== undefined) this.#functions.addCall(functionIndex, call);
    return recordCall(call, table, this.recorder);
  }

  /** Returns the argument that the current call passes for the parameter `node`. `isRest` collects the remaining ones. */
  getArgument(node: TreeNode, index: number, isRest: boolean): Value {
    const call = this.#call;
    if (call && isRest) return this.createList(node, call.args.slice(index));
    return (
      call?.keywords.get(this.getText(node)) ??
      call?.args[index] ??
      this.recorder.createResult(node.from, node.to)
    );
  }

  getText({ from, to }: TreeNode): string {
    return this.recorder.text.slice(from, to);
  }

  /** Returns the value of an evaluated `node`. */
  getValue(node: TreeNode): Value {
    return (node.value ??= this.createResult(node));
  }

  /** Returns an opaque value that is computed from the children of `node`. */
  createResult(node: TreeNode): Value {
    const inputs = node.children.flatMap(({ value }) => value ?? []);
    return this.recorder.createResult(node.from, node.to, inputs);
  }

  createList(node: TreeNode, items: Value[]): Value {
    const result = this.recorder.createResult(node.from, node.to, items);
    return { ...result, items: items.length > MAX_ITEM_COUNT ? undefined : items };
  }

  createUnion({ from, to }: TreeNode, alternatives: Value[]): Value {
    return createUnion(this.recorder.getLabel(from, to), this.recorder.getSpan(from, to), alternatives);
  }

  /** Returns the member `key` of `receiver`. */
  getMember(node: TreeNode, receiver: Value, key: string): Value {
    const known = receiver.fields?.get(key) ?? receiver.items?.[Number(key)];
    if (known) return known;
    const result = this.recorder.createResult(node.from, node.to, [receiver]);
    return { ...result, name: extendName(receiver.name, `.${key}`), receiver };
  }

  /** Returns the member of `receiver` that the expression `key` names. */
  getComputedMember(node: TreeNode, receiver: Value, key: Value | undefined): Value {
    return this.getMember(node, receiver, getStaticText(key) ?? "?");
  }

  /** Returns the variable of a loop over `list`. If the loop has a condition, a listing's entry is unknown. */
  getLoopVariable(node: TreeNode, list: Value, hasCondition: boolean): Value {
    if (list.items?.length) return this.createUnion(node, list.items);
    return (!hasCondition && list.entry) || this.recorder.createResult(node.from, node.to, [list]);
  }

  /** Returns the value of the variable `name` at `node`. An unbound name stands for the global of that name. */
  readVariable(name: string, node: TreeNode): Value {
    const value = this.#findBindings(name)?.values.get(name);
    const { type, children } = node.parent!;
    if (!value) {
      if (type === "CallExpression") this.#unboundNames.add(name);
      return { ...this.createResult(node), name };
    }
    const isCalledOrDefined =
      (type === "CallExpression" && children[0] === node) || this.#language.functionTypes.has(type);
    if (value.functionIndex !== undefined && !isCalledOrDefined)
      this.#functions.markEscaped(value.functionIndex);
    return { ...value, word: { ...value.word, ...this.recorder.getSpan(node.from, node.to) } };
  }

  hasVariable(name: string): boolean {
    return this.#findBindings(name) !== undefined;
  }

  declareVariable(name: string, value: Value): void {
    if (value.functionIndex !== undefined && this.#unboundNames.has(name))
      this.#functions.markEscaped(value.functionIndex);
    this.#bindings.values.set(name, value);
  }

  /** Inside a branch, the variable may also keep its previous value. */
  assignVariable(name: string, value: Value, node: TreeNode): void {
    const previous = this.#branchDepth > 0 ? this.#bindings.values.get(name) : undefined;
    // A union of unions would grow with each assignment, so only a known previous value is kept.
    // A literal must not hide a computed value either. A variable without an initializer has its own name as label.
    const hidesComputedValue = value.word.isStatic && previous?.word.text !== `{${name}}`;
    const keepsPrevious =
      previous && (previous.word.isStatic || hidesComputedValue || (previous.name && !value.name));
    this.declareVariable(name, keepsPrevious ? this.createUnion(node, [previous, value]) : value);
  }

  /** Appends `items` to the list in the variable `name`. */
  extendList(name: string, items: Value[], node: TreeNode): void {
    const list = this.#bindings.values.get(name);
    if (list?.items) this.declareVariable(name, this.createList(node, [...list.items, ...items]));
  }

  #findBindings(name: string): Bindings | undefined {
    let bindings: Bindings | undefined = this.#bindings;
    for (let depth = 0; bindings && depth < MAX_SCOPE_DEPTH; depth++, bindings = bindings.outer)
      if (bindings.values.has(name)) return bindings;
    return this.#globals.values.has(name) ? this.#globals : undefined;
  }
}

/** Splits the children of a bracketed node at its commas. */
export function splitAtCommas(children: TreeNode[]): TreeNode[][] {
  const groups: TreeNode[][] = [[]];
  for (const child of children) {
    if (child.type === ",") groups.push([]);
    else if (!/^[()[\]{};]$/.test(child.type)) groups.at(-1)!.push(child);
  }
  return groups.filter((group) => group.length > 0);
}
