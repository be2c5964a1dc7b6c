// Jinja settles what a name means when it compiles a template, which shows where a scope sets a name that an inner one reads earlier.
import { childrenOf, type Node, nodes } from './nodes.ts';

/** The names that one body uses itself, leaving out the bodies inside it that have scopes of their own. */
export class ScopeNames {
  /** Those whose first use is a `set` outside any `if`. */
  private readonly setFirst = new Set<string>();
  private readonly given: readonly string[];
  private readonly used: Set<string>;
  private readonly inner: Node[] = [];
  private readonly outer: ScopeNames | undefined;

  constructor(body: Node, given: readonly string[], outer: ScopeNames | undefined) {
    this.given = given;
    this.used = new Set(given);
    this.outer = outer;
    this.visit(body, false);
  }

  /** The names that an inner scope finds undefined until they are set, even if there are variables of those names. */
  hidden(): string[] {
    const mentioned = this.setFirst.size === 0 ? [] : this.inner.flatMap(namesIn);
    return [...this.setFirst].filter((name) => !this.isKnownOutside(name) && mentioned.includes(name));
  }

  /** The names that no scope around this one uses. Up to 2.18, such a variable was read afresh each time that this scope was entered. */
  ownNames(): string[] {
    return this.outer
      ? [...this.used].filter((name) => !this.given.includes(name) && !this.setFirst.has(name) && !this.isKnownOutside(name))
      : [];
  }

  private isKnownOutside(name: string): boolean {
    return this.outer !== undefined && (this.outer.used.has(name) || this.outer.isKnownOutside(name));
  }

  private visit(node: Node, inBranch: boolean): void {
    if (node instanceof nodes.Symbol) this.used.add(node.value);
    else if (node instanceof nodes.Assign) {
      this.visit(node.value, inBranch);
      for (const name of inBranch ? [] : namesSetBy(node.target)) if (!this.used.has(name)) this.setFirst.add(name);
      this.visit(node.target, inBranch);
    } else if (node instanceof nodes.Filter || node instanceof nodes.Test) this.visit(node.args, inBranch);
    else if (node instanceof nodes.Loop || node instanceof nodes.With) {
      for (const value of 'items' in node ? [node.items] : node.assignments.map((one) => one.value)) this.visit(value, inBranch);
      this.inner.push(node);
    } else if (node.typename === 'Macro' || node.typename === 'Capture') this.inner.push(node);
    else if (node.typename !== 'Block') for (const child of childrenOf(node)) this.visit(child, inBranch || node.typename === 'If');
  }
}

function namesIn(node: Node): string[] {
  return node instanceof nodes.Symbol ? [node.value] : childrenOf(node).flatMap(namesIn);
}

export function namesSetBy(target: Node): string[] {
  if (target instanceof nodes.Symbol) return [target.value];
  return target.typename === 'Group' ? childrenOf(target).flatMap(namesSetBy) : [];
}

/** Jinja makes the `loop` variable only for a body that needs it, so an included template does not always see one. */
export function needsLoopVariable(node: Node): boolean {
  if (node instanceof nodes.Symbol) return node.value === 'loop';
  return node instanceof nodes.Block ? node.scoped : childrenOf(node).some(needsLoopVariable);
}
