import type { Origin } from '../errors/errors.ts';
import type { Mention } from './contracts.ts';
import { TemplateSyntaxError } from './errors.ts';
import { GLOBAL_FUNCTIONS, LOOKUP_FUNCTIONS } from './syntax/expression-compiler.ts';
import { childrenOf, type Node, nodes } from './syntax/nodes.ts';
import { parse } from './syntax/parser.ts';
import { originOfSite } from './syntax/sites.ts';
import { siteIn, type Source } from './syntax/source.ts';

export interface MentionOptions {
  /** The source is a bare expression. */
  readonly expression?: boolean;
  /** Where the source is. Without a line, the source is that whole file, and each mention gets its own line and column. */
  readonly origin?: Origin;
}

const GUARDS = /^(?:ansible\.builtin\.)?(?:default|d|defined|undefined)$/;

class MentionFinder {
  readonly found: Mention[] = [];
  private readonly source: Source;
  private readonly origin: Origin | undefined;
  private branchDepth = 0;

  constructor(source: Source, origin: Origin | undefined) {
    this.source = source;
    this.origin = origin;
  }

  private add(kind: Mention['kind'], name: string, node: Node, guarded: boolean): void {
    this.found.push({ kind, name, guarded, origin: originOfSite(siteIn(this.source, node.lineno, node.colno), this.origin) });
  }

  private addConstant(kind: Mention['kind'], node: Node | undefined, guarded: boolean): void {
    if (node instanceof nodes.Literal && typeof node.value === 'string') this.add(kind, node.value, node, guarded || this.branchDepth > 0);
  }

  private declare(target: Node, locals: Set<string>): Set<string> {
    if (target instanceof nodes.Symbol) locals.add(target.value);
    else for (const child of target instanceof nodes.Pair ? [target.value] : childrenOf(target)) this.declare(child, locals);
    return locals;
  }

  private visitAll(children: (Node | null)[], locals: Set<string>): void {
    for (const child of children) if (child) this.visit(child, locals);
  }

  visit(node: Node, locals: Set<string>, guarded = false): void {
    if (node instanceof nodes.Symbol) {
      if (!locals.has(node.value) && !GLOBAL_FUNCTIONS.has(node.value)) this.add('variable', node.value, node, guarded);
    } else if (node instanceof nodes.Filter || node instanceof nodes.Test) {
      const [input, ...rest] = node.args.children;
      this.visit(input!, locals, guarded || GUARDS.test(node.name.value));
      this.add(node.typename === 'Test' ? 'test' : 'filter', node.name.value, node, this.branchDepth > 0);
      this.visitAll(rest, locals);
    } else if (node instanceof nodes.Attribute || node instanceof nodes.LookupVal) {
      this.visit(node.target, locals, guarded);
      this.visitAll(childrenOf(node).slice(1), locals);
    } else if (node instanceof nodes.FunCall && node.name instanceof nodes.Symbol && locals.has(node.name.value)) {
      // A macro may test whether its arguments are defined.
      for (const argument of node.args.children) this.visit(argument, locals, true);
    } else if (!this.visitScoping(node, locals)) this.visitOther(node, locals);
  }

  /** Statements that bind names. */
  private visitScoping(node: Node, locals: Set<string>): boolean {
    if (node instanceof nodes.Assign) {
      this.visit(node.value, locals);
      this.declare(node.target, locals);
    } else if (node instanceof nodes.Loop) {
      this.visitAll([node.items, node.otherwise], new Set(locals));
      this.visitAll([node.condition, node.body], this.declare(node.target, new Set([...locals, 'loop'])));
    } else if (node instanceof nodes.Macro) {
      const names = [node.name, 'varargs', 'kwargs', 'caller', ...node.parameters.map(({ name }) => name)];
      this.visitAll(childrenOf(node), new Set([...locals, ...names]));
    } else if (node instanceof nodes.Import || node instanceof nodes.FromImport) {
      this.visit(node.template, locals);
      this.addConstant('template', node.template, false);
      this.declare('names' in node ? node.names : node.target, locals);
    } else if (node.typename === 'With' || node.typename === 'Block') this.visitAll(childrenOf(node), new Set([...locals, 'super']));
    else return false;
    return true;
  }

  private visitOther(node: Node, locals: Set<string>): void {
    if (node instanceof nodes.FunCall && node.name instanceof nodes.Symbol && LOOKUP_FUNCTIONS.has(node.name.value)) {
      this.addConstant('lookup', node.args.children[0], false);
    } else if (node instanceof nodes.Include) this.addConstant('template', node.template, node.ignoreMissing);
    else if (node instanceof nodes.Extends) this.addConstant('template', node.template, false);
    const branches = Number(node.typename === 'If' || node.typename === 'InlineIf');
    this.branchDepth += branches;
    this.visitAll(childrenOf(node), locals);
    this.branchDepth -= branches;
  }
}

/** The names that a template takes from outside itself. A syntax error is thrown. */
export function mentions(text: string, { expression, origin }: MentionOptions = {}): Mention[] {
  const file = origin?.line === undefined ? origin?.file : undefined;
  const source: Source = { text, file, kind: expression ? 'expression' : file === undefined ? 'inline' : 'file' };
  const finder = new MentionFinder(source, origin);
  try {
    finder.visit(parse(source).root, new Set(['self']));
  } catch (error) {
    if (error instanceof TemplateSyntaxError) error.placeIn(origin);
    throw error;
  }
  return finder.found;
}
