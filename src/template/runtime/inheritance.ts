import { TsibleError } from '../../errors/errors.ts';
import { Undefined, type Value } from '../../values/value.ts';
import type { CompiledTemplate } from '../syntax/compiler.ts';
import { Callable, Transient } from './callable.ts';
import type { Frame } from './frame.ts';
import type { Render } from './render.ts';

/** A template and those that it extends, which share their blocks. It is also the `self` variable. */
export class Inheritance extends Transient {
  readonly typeName = 'TemplateReference';
  /** The child first. */
  private readonly chain: CompiledTemplate[];
  private readonly render: Render;
  private readonly frame: Frame;
  /** How much had been printed when a template named its parent. What it prints after that is dropped. */
  private kept: number | undefined;

  constructor(template: CompiledTemplate, render: Render, frame: Frame) {
    super();
    this.chain = [template];
    this.render = render;
    this.frame = frame;
  }

  run(output: Value[]): void {
    for (const template of this.chain) {
      template.root(this.render, this.frame, output);
      output.length = this.kept ?? output.length;
      this.kept = undefined;
    }
  }

  extend(parent: CompiledTemplate, output: Value[]): void {
    if (this.kept !== undefined) throw new TsibleError('A template can extend only one other.');
    if (this.chain.includes(parent)) throw new TsibleError(`Recursive loop detected in template: ${parent.source.file} extends itself.`);
    this.chain.push(parent);
    this.kept = output.length;
  }

  renderBlock(name: string, scope: Frame | undefined, output: Value[], required: boolean): void {
    if (this.kept !== undefined) return;
    if (required && this.chain.filter(({ blocks }) => blocks.has(name)).length < 2) {
      throw new TsibleError(`Required block '${name}' not found`);
    }
    this.runBlock(name, 0, (scope ?? this.frame).child(), output);
  }

  private runBlock(name: string, level: number, frame: Frame, output: Value[]): void {
    const bodies = this.chain.flatMap(({ blocks }) => blocks.get(name) ?? []);
    const orphan = new Undefined(() => `there is no parent block called '${name}'.`);
    frame.set('super', level + 1 < bodies.length ? this.reference(name, level + 1, frame) : orphan);
    bodies[level]!(this.render, frame, output);
  }

  private reference(name: string, level: number, scope: Frame): Callable {
    return new Callable(name, () => this.render.capture(scope.child(), (frame, output) => this.runBlock(name, level, frame, output)));
  }

  override attribute(name: string): Value | undefined {
    return this.chain.some(({ blocks }) => blocks.has(name)) ? this.reference(name, 0, this.frame) : undefined;
  }
}

/** What `import` gives: the names that a template set at its top level. */
export class ImportedTemplate extends Transient {
  readonly typeName = 'TemplateModule';
  private readonly exported: ReadonlyMap<string, Value>;
  private readonly text: () => string;

  constructor(exported: ReadonlyMap<string, Value>, text: () => string) {
    super();
    this.exported = exported;
    this.text = text;
  }

  override attribute(name: string): Value | undefined {
    return name.startsWith('_') ? undefined : this.exported.get(name);
  }

  override str(): string {
    return this.text();
  }
}
