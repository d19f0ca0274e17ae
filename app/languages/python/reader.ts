import type { Call } from "../code/call-spec.ts";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import { formatTemplate, getParentPath } from "../code/results.ts";
import { PYTHON_ESCAPES } from "../code/string-escapes.ts";
import {
  convertTree,
  splitAtCommas,
  TreeEvaluator,
  type TreeLanguage,
  type TreeNode,
} from "../code/tree-evaluator.ts";
import {
  concatenate,
  createOpaque,
  createText,
  getStaticText,
  resolvePath,
  type Value,
} from "../code/values.ts";
import { PATH_OBJECT, PYTHON_CALLS } from "./library.ts";
import { parsePython, reportPythonErrors } from "./syntax.ts";

const STRING_OPENING = /^([a-z]{0,2})("""|'''|["'])/i;
/** `from module import *` hides which module a name belongs to. Only these have effects. */
const WILDCARD_MODULES = /^(?:os(?:\.path)?|shutil|subprocess|pathlib|base64|socket|urllib\.request)$/;

const PYTHON: TreeLanguage = {
  functionTypes: new Set(["FunctionDefinition", "LambdaExpression"]),
  branchTypes: new Set(["IfStatement", "TryStatement", "ForStatement", "WhileStatement", "MatchStatement"]),
  enterNode,
  evaluateNode,
};

export function readPython(recorder: EffectRecorder): void {
  const { root, errors } = convertTree(parsePython(recorder.text), recorder);
  new TreeEvaluator(PYTHON, recorder).evaluateTree(root);
  reportPythonErrors(errors, recorder);
}

/** Python folds identifiers by NFKC, so a full-width `exec` is `exec`. */
function getIdentifier(node: TreeNode, evaluator: TreeEvaluator): string {
  return evaluator.getText(node).normalize("NFKC");
}

function enterNode(node: TreeNode, evaluator: TreeEvaluator): void {
  const { type, children, parent } = node;
  if (type === "FunctionDefinition") {
    const name = children.find((child) => child.type === "VariableName");
    // A method is not a variable of the scope around its class.
    if (name && parent!.parent?.type !== "ClassDefinition")
      evaluator.declareVariable(getIdentifier(name, evaluator), evaluator.getValue(node));
  } else if (
    type === "Body" &&
    parent!.type === "ForStatement" &&
    parent!.children.find((child) => child.type === "Body") === node
  ) {
    bindLoopVariables(
      parent!.children,
      children.some((child) => child.type === "IfStatement"),
      evaluator,
    );
  } else if (type === "Body" && parent!.type === "WithStatement") {
    for (const [index, child] of parent!.children.entries())
      if (child.type === "as" && index > 0)
        bindTargets(
          parent!.children.slice(index + 1, index + 2),
          evaluator.getValue(parent!.children[index - 1]!),
          evaluator,
        );
  } else if (
    type.endsWith("ComprehensionExpression") ||
    (type === "ArgList" && children.some((child) => child.type === "for"))
  ) {
    // The element is written before the clauses that bind its variables.
    const forIndex = children.findIndex((child) => child.type === "for");
    if (forIndex > 1)
      node.children = [
        children[0]!,
        ...children.slice(forIndex, -1),
        { ...children[0]!, type: "ClausesEnd" },
        ...children.slice(1, forIndex),
      ];
  } else if (type === "ClausesEnd") {
    bindLoopVariables(
      parent!.children,
      parent!.children.some((child) => child.type === "if"),
      evaluator,
    );
  }
}

function bindLoopVariables(nodes: TreeNode[], hasCondition: boolean, evaluator: TreeEvaluator): void {
  const inIndex = nodes.findIndex(({ type }) => type === "in");
  const list = nodes[inIndex + 1];
  const targets = nodes.slice(0, Math.max(0, inIndex)).filter(({ type }) => type === "VariableName");
  for (const target of list ? targets : [])
    evaluator.declareVariable(
      getIdentifier(target, evaluator),
      targets.length === 1
        ? evaluator.getLoopVariable(target, evaluator.getValue(list!), hasCondition)
        : evaluator.createResult(target),
    );
}

function bindTargets(nodes: TreeNode[], value: Value, evaluator: TreeEvaluator): void {
  const targets = nodes.filter(({ type }) => type !== "," && type !== "TypeDef");
  for (const [index, target] of targets.entries()) {
    const item = targets.length === 1 ? value : evaluator.getMember(target, value, String(index));
    if (target.type === "VariableName")
      evaluator.assignVariable(getIdentifier(target, evaluator), item, target);
  }
}

function evaluateNode(node: TreeNode, evaluator: TreeEvaluator): Value | undefined {
  const { recorder } = evaluator;
  const { type, children } = node;
  switch (type) {
    case "VariableName":
      return readName(node, evaluator);
    case "String":
    case "FormatString":
      return readString(node, evaluator);
    case "ContinuedString":
      return concatenate(
        children.map((child) => evaluator.getValue(child)),
        recorder.getSpan(node.from, node.to),
      );
    case "Number":
    case "Boolean":
    case "None":
      return recorder.readLiteral(node.from, node.to);
    case "ParenthesizedExpression":
    case "AwaitExpression":
    case "FormatReplacement":
      return children[1]?.value;
    case "ArrayExpression":
    case "TupleExpression":
    case "SetExpression":
      return evaluator.createList(
        node,
        splitAtCommas(children).flatMap((group) => listItems(group, evaluator)),
      );
    case "DictionaryExpression": {
      const entries = splitAtCommas(children).map((group): [string, Value] => [
        getStaticText(group[0]!.value) ?? "?",
        evaluator.getValue(group.at(-1)!),
      ]);
      return { ...evaluator.createResult(node), fields: new Map(entries) };
    }
    case "MemberExpression":
      return readMember(node, evaluator);
    case "CallExpression":
      return readCall(node, evaluator);
    case "BinaryExpression":
      return children.length === 3
        ? readBinary(node, evaluator.getText(children[1]!), evaluator)
        : evaluator.createResult(node);
    case "ConditionalExpression":
      return evaluator.createUnion(node, [
        evaluator.getValue(children[0]!),
        evaluator.getValue(children.at(-1)!),
      ]);
    case "UpdateStatement":
      if (children.length === 3)
        bindTargets(
          [children[0]!],
          readBinary(node, evaluator.getText(children[1]!).slice(0, -1), evaluator),
          evaluator,
        );
      return undefined;
    case "AssignStatement":
    case "NamedExpression":
      return readAssignment(node, evaluator);
    case "ImportStatement":
      return void readImport(node, evaluator);
    case "ParamList":
      for (const [index, group] of splitAtCommas(children).entries()) {
        const name = group.find((child) => child.type === "VariableName");
        if (name)
          evaluator.declareVariable(
            getIdentifier(name, evaluator),
            evaluator.getArgument(name, index, group[0]!.type === "*"),
          );
      }
      return undefined;
    default:
      return type.endsWith("Expression") ? evaluator.createResult(node) : undefined;
  }
}

function readName(node: TreeNode, evaluator: TreeEvaluator): Value {
  const name = getIdentifier(node, evaluator);
  const value = evaluator.readVariable(name, node);
  if (evaluator.hasVariable(name)) return value;
  if (name === "__file__") return evaluator.recorder.getScriptPath("file", value.word) ?? value;
  const module = evaluator.hasVariable("*") ? evaluator.readVariable("*", node).items : undefined;
  const qualifiedName = module
    ?.map((entry) => `${entry.name}.${name}`)
    .find((candidate) => PYTHON_CALLS(candidate).some(({ names }) => !names.includes("*.")));
  return qualifiedName && name !== "open" ? { ...value, name: qualifiedName } : value;
}

function readString(node: TreeNode, evaluator: TreeEvaluator): Value {
  const { recorder } = evaluator;
  const [opening = "", prefix = "", quote = ""] =
    STRING_OPENING.exec(recorder.text.slice(node.from, node.from + 5)) ?? [];
  const escapes = /r/i.test(prefix) ? undefined : PYTHON_ESCAPES;
  const parts: Value[] = [];
  let offset = node.from + opening.length;
  for (const child of node.children) {
    if (child.type !== "FormatReplacement") continue;
    parts.push(recorder.readLiteral(offset, child.from, escapes), evaluator.getValue(child));
    offset = child.to;
  }
  const tail = recorder.readLiteral(offset, node.to - quote.length, escapes);
  return parts.length === 0 ? tail : concatenate([...parts, tail], recorder.getSpan(node.from, node.to));
}

function listItems(group: TreeNode[], evaluator: TreeEvaluator): Value[] {
  const value = evaluator.getValue(group.at(-1)!);
  return (group[0]!.type === "*" && value.items) || [value];
}

function readMember(node: TreeNode, evaluator: TreeEvaluator): Value {
  const receiver = evaluator.getValue(node.children[0]!);
  const last = node.children.at(-1)!;
  const key =
    last.type === "PropertyName"
      ? getIdentifier(last, evaluator)
      : getStaticText(last.children.length === 3 ? last.children[1]!.value : undefined);
  return getAttribute(node, receiver, key, evaluator, last.type !== "PropertyName");
}

/** `key` is undefined if it is computed at run time. */
function getAttribute(
  node: TreeNode,
  receiver: Value,
  key: string | undefined,
  evaluator: TreeEvaluator,
  isSubscript = false,
): Value {
  const { recorder } = evaluator;
  const span = recorder.getSpan(node.from, node.to);
  if (isSubscript && receiver.name === "os.environ")
    return key ? recorder.readEnvironmentVariable(key, span) : recorder.createResult(node.from, node.to);
  if (isSubscript && receiver.name === "sys.modules" && key)
    return { ...evaluator.createResult(node), name: key };
  if (receiver.name === PATH_OBJECT && key === "parent")
    return { ...(getParentPath(receiver, span) ?? evaluator.createResult(node)), name: PATH_OBJECT };
  if (receiver.name === `${PATH_OBJECT}.parents` && /^\d$/.test(key ?? "")) {
    let path = receiver.receiver;
    for (let count = Number(key); count >= 0; count--) path = getParentPath(path, span);
    if (path) return { ...path, name: PATH_OBJECT };
  }
  const member = evaluator.getMember(node, receiver, key ?? "?");
  const name = member.name?.replace(/^(?:builtins|__builtins__)\.|\.__dict__$/, "");
  return resolveSpecialName({ ...member, name }, recorder);
}

function resolveSpecialName(value: Value, recorder: EffectRecorder): Value {
  const { name, word } = value;
  if (name === "sys.executable") return createText("python", word);
  if (name === "os.sep" || name === "os.path.sep") return createText("/", word);
  if (name === "sys.stdin") return { ...createOpaque(word.text, word, recorder.listStandardInputs()), name };
  if (name === "os.environ") return { ...createOpaque(word.text, word, [], "environment"), name };
  return value;
}

function readCall(node: TreeNode, evaluator: TreeEvaluator): Value {
  const { recorder } = evaluator;
  const calleeNode = node.children[0]!;
  const callee = evaluator.getValue(calleeNode);
  const span = recorder.getSpan(node.from, node.to);
  const call: Call = {
    callee,
    args: [],
    keywords: new Map(),
    label: recorder.getLabel(node.from, node.to),
    span,
  };
  for (const group of splitAtCommas(node.children.at(-1)!.children)) {
    if (group[1]?.type === "AssignOp")
      call.keywords.set(getIdentifier(group[0]!, evaluator), evaluator.getValue(group.at(-1)!));
    else call.args.push(...listItems(group, evaluator).slice(0, 256));
  }
  const [first, second] = call.args;
  const key = getStaticText(first);
  if (callee.name === "getattr" && first) return getAttribute(node, first, getStaticText(second), evaluator);
  if (callee.name === "input") return createOpaque(call.label, span, recorder.listStandardInputs());
  if (callee.name === "os.getenv" || callee.name === "os.environ.get") {
    const variable = key
      ? recorder.readEnvironmentVariable(key, span)
      : recorder.createResult(node.from, node.to);
    return second && !variable.word.isStatic ? evaluator.createUnion(node, [variable, second]) : variable;
  }
  const owner = calleeNode.children[0];
  if (
    first &&
    callee.receiver?.items &&
    owner?.type === "VariableName" &&
    /\.(?:append|extend)$/.test(callee.name ?? "")
  )
    evaluator.extendList(getIdentifier(owner, evaluator), first.items ?? [first], node);
  return evaluator.recordCall(call, PYTHON_CALLS);
}

function readBinary(node: TreeNode, operator: string, evaluator: TreeEvaluator): Value {
  const left = evaluator.getValue(node.children[0]!);
  const right = evaluator.getValue(node.children[2]!);
  const span = evaluator.recorder.getSpan(node.from, node.to);
  if (operator === "+" && left.items)
    return evaluator.createList(node, [...left.items, ...(right.items ?? [right])]);
  if (operator === "+") return concatenate([left, right], span);
  if (operator === "or") return evaluator.createUnion(node, [left, right]);
  if (operator === "/") return { ...resolvePath([left, right], span), name: PATH_OBJECT };
  const values = { args: right.items ?? [right], keywords: right.fields ?? new Map<string, Value>(), span };
  return (
    (operator === "%" && formatTemplate(left, /%(?:\((\w+)\))?[sdr]/g, values)) ||
    evaluator.createResult(node)
  );
}

function readAssignment(node: TreeNode, evaluator: TreeEvaluator): Value | undefined {
  const sides: TreeNode[][] = [[]];
  for (const child of node.children) {
    if (child.type === "AssignOp") sides.push([]);
    else sides.at(-1)!.push(child);
  }
  const values = splitAtCommas(sides.pop()!).flatMap((group) => listItems(group, evaluator));
  const value = values.length === 1 ? values[0]! : evaluator.createList(node, values);
  for (const targets of sides) bindTargets(targets, value, evaluator);
  return value;
}

function readImport(node: TreeNode, evaluator: TreeEvaluator): void {
  const joinNames = (nodes: TreeNode[]): string =>
    nodes.map((child) => getIdentifier(child, evaluator)).join("");
  const importIndex = node.children.findIndex(({ type }) => type === "import");
  const module = joinNames(node.children.slice(1, Math.max(0, importIndex)));
  const createModule = (name: string): Value =>
    resolveSpecialName(
      {
        ...evaluator.recorder.createResult(node.from, node.to),
        name: name.replace(/^builtins\./, "").slice(0, 200),
      },
      evaluator.recorder,
    );
  for (const group of splitAtCommas(node.children.slice(importIndex + 1))) {
    const hasAlias = group.at(-2)?.type === "as";
    const path = joinNames(hasAlias ? group.slice(0, -2) : group.slice(0, 1));
    if (path !== "*")
      evaluator.declareVariable(
        hasAlias ? joinNames(group.slice(-1)) : path,
        createModule(module ? `${module}.${path}` : path),
      );
    else if (WILDCARD_MODULES.test(module))
      evaluator.declareVariable(
        "*",
        evaluator.createList(node, [
          createModule(module),
          ...(evaluator.readVariable("*", node).items ?? []).filter(({ name }) => name !== module),
        ]),
      );
  }
}
