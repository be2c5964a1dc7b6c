import { compile } from '@jmespath-community/jmespath';
import { compare, defineFilter, equals, fromPlain, isDict, messageOf, truthy, TsibleError, Undefined, type Value } from 'tsible/sdk';
import { FUNCTIONS, isNumber } from './json-query-functions.ts';

// The library parses. Its evaluator would need plain JavaScript, which loses floats, large integers and the order of keys,
// and would evaluate all of `hostvars` for the sake of one field.

type Node = ReturnType<typeof compile>;
type NodeOf<Type> = Extract<Node, { type: Type }>;

const isTrue = (value: Value) => isNumber(value) || truthy(value);

function comparison(name: NodeOf<'Comparator'>['name'], left: Value, right: Value): Value {
  if (name === 'EQ' || name === 'NE') {
    const same = [left, right].filter((side) => typeof side === 'boolean').length !== 1 && equals(left, right);
    return name === 'EQ' ? same : !same;
  }
  if (![left, right].every((side) => isNumber(side) || typeof side === 'string')) return null;
  const order = compare(left, right);
  return { GT: order > 0, GTE: order >= 0, LT: order < 0, LTE: order <= 0 }[name];
}

function call({ name, children }: NodeOf<'Function'>, current: Value): Value {
  const [count, body] = FUNCTIONS.get(name) ?? [];
  if (!body) throw new TsibleError(`Unknown function: ${name}()`);
  if (children.length !== (count ?? Math.max(children.length, 1))) {
    throw new TsibleError(`${name}() was given ${children.length} arguments.`);
  }
  const args = children.map((child) => (child.type === 'ExpressionReference' ? null : evaluate(child, current)));
  return body(args, (index) => {
    const reference = children[index];
    if (reference?.type !== 'ExpressionReference') throw new TsibleError(`${name}() expects an expression that starts with &.`);
    return (item) => evaluate(reference.child, item);
  });
}

function slice(items: Value[], { start, stop, step }: NodeOf<'Slice'>): Value[] {
  if (step === 0) throw new TsibleError('slice step cannot be zero');
  const backwards = (step ?? 1) < 0;
  const mirrored = (index: number | null) => (index === null ? undefined : backwards ? -1 - index : index);
  return (backwards ? [...items].reverse() : items).slice(mirrored(start), mirrored(stop)).filter((_, index) => index % (step ?? 1) === 0);
}

function project(items: Value, right: Node, keep: (item: Value) => boolean = () => true): Value {
  return Array.isArray(items)
    ? items
        .filter(keep)
        .map((item) => evaluate(right, item))
        .filter((item) => item !== null)
    : null;
}

function evaluate(node: Node, current: Value): Value {
  if (current instanceof Undefined) current.fail();
  switch (node.type) {
    case 'Identity':
    case 'Current':
      return current;
    case 'Literal':
      return fromPlain(node.value);
    case 'Field':
      return isDict(current) ? (current.get(node.name) ?? null) : null;
    case 'Index':
      return Array.isArray(current) ? (current.at(node.value) ?? null) : null;
    case 'Slice':
      return Array.isArray(current) ? slice(current, node) : null;
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return evaluate(node.right, evaluate(node.left, current));
    case 'Projection':
      return project(evaluate(node.left, current), node.right);
    case 'FilterProjection':
      return project(evaluate(node.left, current), node.right, (item) => isTrue(evaluate(node.condition, item)));
    case 'ValueProjection': {
      const object = evaluate(node.left, current);
      return isDict(object) ? project([...object.values()], node.right) : null;
    }
    case 'Flatten': {
      const items = evaluate(node.child, current);
      return Array.isArray(items) ? items.flatMap((item) => item) : null;
    }
    case 'MultiSelectList':
      return current === null ? null : node.children.map((child) => evaluate(child, current));
    case 'MultiSelectHash':
      return current === null ? null : new Map(node.children.map(({ name, value }) => [name, evaluate(value, current)]));
    case 'OrExpression':
    case 'AndExpression': {
      const left = evaluate(node.left, current);
      return isTrue(left) === (node.type === 'OrExpression') ? left : evaluate(node.right, current);
    }
    case 'NotExpression':
      return !isTrue(evaluate(node.child, current));
    case 'Comparator':
      return comparison(node.name, evaluate(node.left, current), evaluate(node.right, current));
    case 'Function':
      return call(node, current);
    default:
      throw new TsibleError(`JMESPath has no ${node.type} expression here.`);
  }
}

function parse(expression: string): Node {
  try {
    return compile(expression, { enable_legacy_literals: true });
  } catch (error) {
    throw new TsibleError(`The JMESPath expression '${expression}' is not valid: ${messageOf(error)}`);
  }
}

export const jsonQuery = defineFilter({
  name: 'json_query',
  summary: 'Select from data with a JMESPath expression.',
  examples: '{{ users | json_query("[?admin].name") }}',
  exact: true,
  strict: true,
  options: { expr: { type: 'string', description: 'The expression.' } },
  required: ['expr'],
  apply: (input, { expr }) => evaluate(parse(expr), input),
});
