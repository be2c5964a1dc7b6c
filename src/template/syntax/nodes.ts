// Nunjucks's syntax tree, with the nodes that Jinja has and it lacks.
import stock, { type Name, type Node, type NodeList } from 'nunjucks/src/nodes.js';

export type { Name, Node, NodeList };

type Optional = Node | null;

function kind<Fields, Order extends unknown[]>(name: string, ...fields: (keyof Fields)[]) {
  return stock.Node.extend<Fields, Order>(name, { fields });
}

const Keyword = kind<{ name: string; value: Node }, [string, Node]>('Keyword', 'name', 'value');
const Parameter = kind<{ name: string; value: Optional }, [string, Optional]>('Parameter', 'name', 'value');
const Assign = kind<{ target: Node; value: Node }, [Node, Node]>('Assign', 'target', 'value');
export type Parameter = InstanceType<typeof Parameter>;
export type Assign = InstanceType<typeof Assign>;

export const nodes = {
  ...stock,
  Attribute: kind<{ target: Node; name: string }, [Node, string]>('Attribute', 'target', 'name'),
  Slice: kind<{ target: Node; bounds: NodeList }, [Node, NodeList]>('Slice', 'target', 'bounds'),
  Operation: kind<{ operator: string; left: Node; right: Node }, [string, Node, Node]>('Operation', 'operator', 'left', 'right'),
  Test: kind<{ name: Name; args: NodeList }, [Name, NodeList]>('Test', 'name', 'args'),
  /** `name=value` in a call. */
  Keyword,
  /** `*value` or `**value` in a call. */
  Spread: kind<{ stars: string; value: Node }, [string, Node]>('Spread', 'stars', 'value'),
  Parameter,
  Assign,
  Loop: kind<
    { target: Node; items: Node; condition: Optional; recursive: boolean; body: Node; otherwise: Optional },
    [Node, Node, Optional, boolean, Node, Optional]
  >('Loop', 'target', 'items', 'condition', 'recursive', 'body', 'otherwise'),
  /** `break` or `continue`. */
  Jump: kind<{ word: string }, [string]>('Jump', 'word'),
  Do: kind<{ value: Node }, [Node]>('Do', 'value'),
  With: kind<{ assignments: Assign[]; body: Node }, [Assign[], Node]>('With', 'assignments', 'body'),
  /** A macro, or the body of a `call`, as a value. */
  Macro: kind<{ name: string; parameters: Parameter[]; body: Node }, [string, Parameter[], Node]>('Macro', 'name', 'parameters', 'body'),
  Block: kind<{ name: string; scoped: boolean; required: boolean; body: Node }, [string, boolean, boolean, Node]>(
    'Block',
    'name',
    'scoped',
    'required',
    'body',
  ),
  Include: kind<{ template: Node; ignoreMissing: boolean; withContext: boolean }, [Node, boolean, boolean]>(
    'Include',
    'template',
    'ignoreMissing',
    'withContext',
  ),
};

export type NodeOf<Kind extends keyof typeof nodes> = InstanceType<(typeof nodes)[Kind]>;

/** A node's line and column, counted from 0, as its constructor takes them. */
export function placeOf({ lineno, colno }: { lineno: number; colno: number }): [number, number] {
  return [lineno, colno];
}

export function childrenOf(node: Node): Node[] {
  const fields: unknown[] = [];
  node.iterFields((value) => fields.push(value));
  return fields.flat().filter((field): field is Node => field instanceof stock.Node);
}

/** Whether a name is read or assigned anywhere below a node. */
export function usesName(node: Node, name: string): boolean {
  return node instanceof nodes.Symbol ? node.value === name : childrenOf(node).some((child) => usesName(child, name));
}
