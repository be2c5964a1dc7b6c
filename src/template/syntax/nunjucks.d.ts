// The internals of Nunjucks 3.2.4 that are subclassed here. It publishes no types for them.

declare module 'nunjucks/src/lexer.js' {
  export interface Token {
    readonly type: string;
    readonly value: string;
    readonly lineno: number;
    readonly colno: number;
  }

  export class Tokenizer {
    constructor(source: string, options?: object);
    protected str: string;
    protected index: number;
    protected in_code: boolean;
    lineno: number;
    colno: number;
    nextToken(): Token | null;
    protected isFinished(): boolean;
    protected current(): string;
    protected previous(): string;
    protected forwardN(count: number): void;
    protected _matches(text: string): boolean | null;
    protected _extractString(text: string): string | null;
  }

  const lexer: { lex(source: string): Tokenizer };
  export default lexer;
}

declare module 'nunjucks/src/nodes.js' {
  export interface Node {
    readonly typename: string;
    readonly lineno: number;
    readonly colno: number;
    findAll<T extends Node>(kind: abstract new (...args: never[]) => T): T[];
    iterFields(visit: (value: unknown) => void): void;
  }

  /** `Fields` are the node's properties, and `Order` the constructor's arguments after the line and column. */
  export interface Kind<Fields, Order extends unknown[]> {
    new (lineno: number, colno: number, ...fields: Order): Node & Fields;
    extend<F = Fields, O extends unknown[] = Order>(name: string, props?: { fields: (keyof F)[] }): Kind<F, O>;
  }

  type List<Child = Node> = Kind<{ children: Child[] }, [Child[]]>;
  type Unary = Kind<{ target: Node }, [Node]>;
  type Binary = Kind<{ left: Node; right: Node }, [Node, Node]>;
  type Branch = Kind<{ cond: Node; body: Node; else_: Node | null }, [Node, Node, Node | null]>;
  export type NodeList = InstanceType<List>;
  export type Name = Node & { value: string };
  export type Pair = Node & { key: Node; value: Node };
  type Operand = Node & { expr: Node; type: string };

  const nodes: {
    Node: Kind<object, []>;
    NodeList: List;
    Root: List;
    Output: List;
    Group: List;
    Array: List;
    Dict: List<Pair>;
    Pair: Kind<Pair, [Node, Node]>;
    Literal: Kind<{ value: string | bigint | number | boolean | null }, [string | bigint | number | boolean | null]>;
    TemplateData: Kind<Name, [string]>;
    Symbol: Kind<Name, [string]>;
    LookupVal: Kind<{ target: Node; val: Node }, [Node, Node]>;
    FunCall: Kind<{ name: Node; args: NodeList }, [Node, NodeList]>;
    Filter: Kind<{ name: Name; args: NodeList }, [Name, NodeList]>;
    Compare: Kind<{ expr: Node; ops: Operand[] }, [Node, Operand[]]>;
    CompareOperand: Kind<Operand, [Node, string]>;
    Not: Unary;
    Neg: Unary;
    Pos: Unary;
    And: Binary;
    Or: Binary;
    If: Branch;
    InlineIf: Branch;
    Capture: Kind<{ body: Node }, [Node]>;
    Extends: Kind<{ template: Node }, [Node]>;
    Import: Kind<{ template: Node; target: Node; withContext: boolean | null }, [Node, Node, boolean | null]>;
    FromImport: Kind<{ template: Node; names: NodeList; withContext: boolean | null }, [Node, NodeList, boolean | null]>;
  };
  export default nodes;
}

declare module 'nunjucks/src/parser.js' {
  import type { Token, Tokenizer } from 'nunjucks/src/lexer.js';
  import type { Name, Node, NodeList } from 'nunjucks/src/nodes.js';

  class Parser {
    constructor(tokens: Tokenizer);
    protected tokens: Tokenizer;
    protected breakOnBlocks: string[] | null;
    protected nextToken(): Token;
    protected peekToken(): Token;
    protected pushToken(token: Token): void;
    protected fail(message: string, lineno?: number, colno?: number): never;
    protected skip(type: string): boolean;
    protected skipValue(type: string, value: string): boolean;
    protected skipSymbol(name: string): boolean;
    protected expect(type: string): Token;
    protected advanceAfterBlockEnd(name?: string): Token;
    protected advanceAfterVariableEnd(): void;
    protected parseExpression(): Node;
    protected parseIf(): Node;
    protected parseInlineIf(): Node;
    protected parseOr(): Node;
    protected parseIn(): Node;
    protected parseConcat(): Node;
    protected parseUnary(noFilters?: boolean): Node;
    protected parsePrimary(noPostfix?: boolean): Node;
    protected parsePostfix(node: Node): Node;
    protected parseAggregate(): Node;
    protected parseFilter(node: Node): Node;
    protected parseFilterName(): Name;
    protected parseWithContext(): boolean | null;
    protected parseStatement(): Node | null;
    protected parseUntilBlocks(...names: string[]): NodeList;
    parseAsRoot(): NodeList;
  }

  const parser: { Parser: typeof Parser };
  export default parser;
}

declare module 'nunjucks/src/compiler.js' {
  import type { Node, NodeList } from 'nunjucks/src/nodes.js';

  class Compiler {
    /** Calls the method named `compile` and the node's type. */
    compile(node: Node): void;
    getCode(): string;
    protected _emit(code: string): void;
    protected _tmpid(): string;
    protected _compileChildren(node: NodeList): void;
    protected _compileAggregate(node: { children: Node[] }, frame: undefined, start?: string, end?: string): void;
  }

  const compiler: { Compiler: typeof Compiler };
  export default compiler;
}
