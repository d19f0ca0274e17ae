import type { Call } from "../code/call-spec.ts";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import { JAVASCRIPT_ESCAPES } from "../code/string-escapes.ts";
import { reportSyntaxError } from "../code/syntax-errors.ts";
import {
  convertTree,
  splitAtCommas,
  TreeEvaluator,
  type TreeLanguage,
  type TreeNode,
} from "../code/tree-evaluator.ts";
import { concatenate, createOpaque, createText, getStaticText, type Value } from "../code/values.ts";
import { isTruncated } from "../syntax-trees.ts";
import { FILE_URL, JAVASCRIPT_CALLS, normalizeName } from "./library.ts";
import { parseJavaScript, reportJavaScriptErrors } from "./syntax.ts";

const FUNCTION_TYPES = new Set([
  "FunctionDeclaration",
  "FunctionExpression",
  "ArrowFunction",
  "MethodDeclaration",
]);
const SCRIPT_PATH_NAMES = new Map<string | undefined, "file" | "directory">([
  ["__filename", "file"],
  ["import.meta.filename", "file"],
  ["import.meta.url", "file"],
  ["__dirname", "directory"],
  ["import.meta.dirname", "directory"],
  ["import.meta.dir", "directory"],
]);
const JAVASCRIPT: TreeLanguage = {
  functionTypes: FUNCTION_TYPES,
  branchTypes: new Set(["IfStatement", "TryStatement", "ForStatement", "WhileStatement", "SwitchStatement"]),
  enterNode,
  evaluateNode,
};

export function readJavaScript(recorder: EffectRecorder): void {
  const tree = parseJavaScript(recorder.text, recorder.language);
  const { root, errors } = convertTree(tree, recorder);
  new TreeEvaluator(JAVASCRIPT, recorder).evaluateTree(root);
  if (isTruncated(tree)) reportSyntaxError(recorder, errors[0]?.from ?? 0);
  else reportJavaScriptErrors(errors, recorder);
}

function enterNode(node: TreeNode, evaluator: TreeEvaluator): void {
  if (node.type !== "FunctionDeclaration") return;
  const name = node.children.find(({ type }) => type === "VariableDefinition");
  if (name) evaluator.declareVariable(evaluator.getText(name), evaluator.getValue(node));
}

function evaluateNode(node: TreeNode, evaluator: TreeEvaluator): Value | undefined {
  const { recorder } = evaluator;
  const { type, children } = node;
  switch (type) {
    case "VariableName":
      return resolveScriptPath(evaluator.readVariable(evaluator.getText(node), node), recorder);
    case "ImportMeta":
      return { ...evaluator.createResult(node), name: "import.meta" };
    case "String":
      return recorder.readLiteral(node.from + 1, node.to - 1, JAVASCRIPT_ESCAPES);
    case "TemplateString":
      return readTemplate(node, evaluator);
    case "Number":
    case "BooleanLiteral":
    case "null":
      return recorder.readLiteral(node.from, node.to);
    case "ParenthesizedExpression":
    case "AwaitExpression":
    case "Interpolation":
      return children[1]?.value;
    case "PostfixExpression":
    case "InstantiationExpression":
      return children[0]?.value;
    case "SequenceExpression":
      return children.at(-1)?.value;
    case "ArrayExpression":
      return evaluator.createList(node, listItems(node, evaluator));
    case "ObjectExpression":
      return readObject(node, evaluator);
    case "MemberExpression": {
      const property = children.at(-1)!;
      const key = property.type.endsWith("PropertyName")
        ? evaluator.getText(property)
        : getStaticText(children.at(-2)?.value);
      return getProperty(node, evaluator.getValue(children[0]!), key, evaluator);
    }
    case "DynamicImport":
      return loadModule(node, children[2]?.value, evaluator);
    case "CallExpression":
    case "NewExpression":
    case "TaggedTemplateExpression":
      return readCall(node, evaluator);
    case "BinaryExpression":
      return children.length === 3
        ? readBinary(node, evaluator.getText(children[1]!), evaluator)
        : evaluator.createResult(node);
    case "ConditionalExpression":
      return evaluator.createUnion(node, [
        evaluator.getValue(children[2] ?? children[0]!),
        evaluator.getValue(children.at(-1)!),
      ]);
    case "AssignmentExpression":
      return readAssignment(node, evaluator);
    case "VariableDeclaration":
      for (const group of splitAtCommas(children)) {
        const target = group.find((child) => /^(?:VariableDefinition|\w+Pattern)$/.test(child.type));
        if (target)
          bindPattern(
            target,
            evaluator.getValue(group.at(-2)?.type === "Equals" ? group.at(-1)! : target),
            evaluator,
          );
      }
      return undefined;
    case "ForOfSpec":
      return void bindLoopVariable(node, evaluator);
    case "ParamList":
      return void bindParameters(node, evaluator);
    case "ImportDeclaration":
      return void readImport(node, evaluator);
    default:
      return type.endsWith("Expression") && !FUNCTION_TYPES.has(type)
        ? evaluator.createResult(node)
        : undefined;
  }
}

function readTemplate(node: TreeNode, evaluator: TreeEvaluator): Value {
  const { recorder } = evaluator;
  const parts: Value[] = [];
  let offset = node.from + 1;
  for (const child of node.children) {
    if (child.type !== "Interpolation") continue;
    parts.push(recorder.readLiteral(offset, child.from, JAVASCRIPT_ESCAPES), evaluator.getValue(child));
    offset = child.to;
  }
  const tail = recorder.readLiteral(offset, node.to - 1, JAVASCRIPT_ESCAPES);
  return parts.length === 0 ? tail : concatenate([...parts, tail], recorder.getSpan(node.from, node.to));
}

function listItems(node: TreeNode, evaluator: TreeEvaluator): Value[] {
  return splitAtCommas(node.children).flatMap((group) => {
    const value = evaluator.getValue(group.at(-1)!);
    return (group[0]!.type === "Spread" && value.items) || [value];
  });
}

function readObject(node: TreeNode, evaluator: TreeEvaluator): Value {
  const fields = new Map<string, Value>();
  for (const { type, children } of node.children) {
    const [key] = children;
    if (type !== "Property" || !key) continue;
    const name =
      key.type === "PropertyDefinition" ? evaluator.getText(key) : (getStaticText(key.value) ?? "?");
    const value =
      children.length === 1 ? evaluator.readVariable(name, key) : evaluator.getValue(children.at(-1)!);
    if (key.type === "Spread" && value.fields && value.fields.size < 32)
      for (const entry of value.fields) fields.set(...entry);
    else fields.set(name, value);
  }
  return { ...evaluator.recorder.createResult(node.from, node.to, [...fields.values()]), fields };
}

/** `key` is undefined if it is computed at run time. */
function getProperty(
  node: TreeNode,
  receiver: Value,
  key: string | undefined,
  evaluator: TreeEvaluator,
): Value {
  const { recorder } = evaluator;
  const span = recorder.getSpan(node.from, node.to);
  if (receiver.name === "process.env")
    return key ? recorder.readEnvironmentVariable(key, span) : recorder.createResult(node.from, node.to);
  const member = evaluator.getMember(node, receiver, key ?? "?");
  const name = member.name && normalizeName(member.name);
  if (name === "process.execPath") return createText("node", span);
  if (name === "path.sep") return createText("/", span);
  if (name === "os.userInfo().homedir") return createText("~", span);
  if (name === "process.stdin")
    return { ...createOpaque(member.word.text, span, recorder.listStandardInputs()), name };
  if (name === "process.env") return { ...createOpaque(member.word.text, span, [], "environment"), name };
  if (receiver.name === FILE_URL && key === "pathname") return { word: receiver.word };
  return resolveScriptPath({ ...member, name }, recorder);
}

/** Replaces a `value` such as `__dirname` with the path that it has in a followed file. */
function resolveScriptPath(value: Value, recorder: EffectRecorder): Value {
  const part = SCRIPT_PATH_NAMES.get(value.name);
  const path = part && recorder.getScriptPath(part, value.word);
  return path ? { ...path, name: value.name === "import.meta.url" ? FILE_URL : undefined } : value;
}

function loadModule(node: TreeNode, specifier: Value | undefined, evaluator: TreeEvaluator): Value {
  const { recorder } = evaluator;
  const name = getStaticText(specifier);
  const span = recorder.getSpan(node.from, node.to);
  if (name?.startsWith("data:")) recorder.report("decode-and-run", span);
  if (specifier && /^https?:\/\//.test(specifier.word.text)) {
    recorder.contactHost(specifier, span);
    recorder.report("imports-url", span);
  }
  return { ...recorder.createResult(node.from, node.to), name: name && normalizeName(name.slice(0, 200)) };
}

function readCall(node: TreeNode, evaluator: TreeEvaluator): Value {
  const { recorder } = evaluator;
  const calleeNode = node.children[node.type === "NewExpression" ? 1 : 0];
  const last = node.children.at(-1);
  if (!calleeNode || !last) return evaluator.createResult(node);
  let callee = evaluator.getValue(calleeNode);
  let args =
    last.type === "ArgList"
      ? listItems(last, evaluator)
      : last === calleeNode
        ? []
        : [evaluator.getValue(last)];
  const method = callee.name?.slice(callee.name.lastIndexOf(".") + 1);
  if (callee.receiver && (method === "call" || method === "apply")) {
    args = method === "call" ? args.slice(1) : (args[1]?.items ?? args.slice(1));
    callee = callee.receiver;
  }
  const span = recorder.getSpan(node.from, node.to);
  const call: Call = {
    callee,
    args,
    keywords: new Map(),
    label: recorder.getLabel(node.from, node.to),
    span,
  };
  const key = getStaticText(args[0]);
  if (/^(?:require|module\.createRequire\(\)|process\.getBuiltinModule)$/.test(callee.name ?? ""))
    return loadModule(node, args[0], evaluator);
  if (callee.name === "Deno.env.get" && key) return recorder.readEnvironmentVariable(key, span);
  if (callee.name === "fs.readFileSync" && (key === "0" || key === "/dev/stdin"))
    return createOpaque(call.label, span, recorder.listStandardInputs());
  const owner = calleeNode.children[0];
  if (method === "push" && owner?.type === "VariableName")
    evaluator.extendList(evaluator.getText(owner), args, node);
  // `promise.then(eval)` calls its argument with the receiver's data.
  if (method === "then" && callee.receiver && args[0]?.name)
    evaluator.recordCall({ ...call, callee: args[0], args: [callee.receiver] }, JAVASCRIPT_CALLS);
  return evaluator.recordCall(call, JAVASCRIPT_CALLS);
}

function readBinary(node: TreeNode, operator: string, evaluator: TreeEvaluator): Value {
  const left = evaluator.getValue(node.children[0]!);
  if (operator === "as" || operator === "satisfies") return left;
  const right = evaluator.getValue(node.children[2]!);
  if (operator === "+") return concatenate([left, right], evaluator.recorder.getSpan(node.from, node.to));
  return operator === "||" || operator === "??"
    ? evaluator.createUnion(node, [left, right])
    : evaluator.createResult(node);
}

function readAssignment(node: TreeNode, evaluator: TreeEvaluator): Value | undefined {
  const [target, operator, source] = node.children;
  if (!target || !operator || !source) return undefined;
  const value =
    operator.type === "Equals"
      ? evaluator.getValue(source)
      : readBinary(node, evaluator.getText(operator).slice(0, -1), evaluator);
  if (target.type === "VariableName") evaluator.assignVariable(evaluator.getText(target), value, target);
  return value;
}

function bindPattern(pattern: TreeNode, source: Value, evaluator: TreeEvaluator): void {
  const pending: [TreeNode, Value][] = [[pattern, source]];
  for (const [node, value] of pending) {
    if (node.type === "VariableDefinition") evaluator.declareVariable(evaluator.getText(node), value);
    else if (node.type === "ArrayPattern")
      for (const [index, [item]] of splitAtCommas(node.children).entries())
        pending.push([item!, evaluator.getMember(item!, value, String(index))]);
    else if (node.type === "ObjectPattern")
      for (const { children } of node.children) {
        const target = children[1]?.type === ":" ? children[2] : children[0];
        if (target)
          pending.push([target, getProperty(target, value, evaluator.getText(children[0]!), evaluator)]);
      }
  }
}

function bindLoopVariable(node: TreeNode, evaluator: TreeEvaluator): void {
  const ofIndex = node.children.findIndex(({ type }) => type === "of");
  const target = node.children[ofIndex - 1];
  const list = node.children[ofIndex + 1];
  if (target && list)
    bindPattern(
      target,
      evaluator.getLoopVariable(
        target,
        evaluator.getValue(list),
        hasCondition(node.parent!.children.at(-1)!),
      ),
      evaluator,
    );
}

function hasCondition(body: TreeNode): boolean {
  return body.type === "IfStatement" || body.children.some(({ type }) => type === "IfStatement");
}

/** The first parameter of a callback receives the data of the call that it is passed to. */
function bindParameters(node: TreeNode, evaluator: TreeEvaluator): void {
  const callback = node.parent!;
  const call = callback.parent?.type === "ArgList" ? callback.parent.parent : undefined;
  const callee = call?.children[0]?.value;
  for (const [index, group] of splitAtCommas(node.children).entries()) {
    const target = group.find(({ type }) => type !== "Spread") ?? group[0]!;
    let value = evaluator.getArgument(target, index, group[0]!.type === "Spread");
    if (index === 0 && callee?.receiver) {
      if (/\.(?:forEach|map)$/.test(callee.name ?? ""))
        value = evaluator.getLoopVariable(target, callee.receiver, hasCondition(callback.children.at(-1)!));
      else if (callee.name?.endsWith(".then")) value = callee.receiver;
      else if (/\.(?:on|get|request)$/.test(callee.name ?? ""))
        value = evaluator.recorder.createResult(target.from, target.to, [evaluator.getValue(call!)]);
    }
    bindPattern(target, value, evaluator);
  }
}

function readImport(node: TreeNode, evaluator: TreeEvaluator): void {
  const module = loadModule(node, node.children.find(({ type }) => type === "String")?.value, evaluator);
  for (const child of node.children) {
    if (child.type === "VariableDefinition") bindPattern(child, module, evaluator);
    else if (child.type === "ImportGroup")
      for (const group of splitAtCommas(child.children))
        bindPattern(
          group.at(-1)!,
          getProperty(group.at(-1)!, module, evaluator.getText(group[0]!), evaluator),
          evaluator,
        );
  }
}
