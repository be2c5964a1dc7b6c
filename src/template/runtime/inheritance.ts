import { TsibleError } from '../../errors/errors.ts';
import { Undefined, type Value } from '../../values/value.ts';
import type { Body, CompiledTemplate } from '../syntax/compiler.ts';
import { Callable, Transient } from './callable.ts';
import type { Frame } from './frame.ts';
import type { Render } from './render.ts';

/** A template and those that it extends, which share their blocks. It is also the `self` variable. */
export class Inheritance extends Transient {
  readonly typeName = 'TemplateReference';
  /** The running template has named its parent, so its own text and blocks are passed over. */
  hasExtended = false;
  /** The child first. */
  private readonly chain: CompiledTemplate[];
  private readonly render: Render;
  private readonly frame: Frame;

  constructor(template: CompiledTemplate, render: Render, frame: Frame) {
    super();
    this.chain = [template];
    this.render = render;
    this.frame = frame;
  }

  run(output: Value[]): void {
    for (const template of this.chain) {
      template.root(this.render, this.frame, output);
      this.hasExtended = false;
    }
  }

  extend(parent: CompiledTemplate): void {
    if (this.hasExtended) throw new TsibleError('A template can extend only one other.');
    if (this.chain.includes(parent)) throw new TsibleError(`Recursive loop detected in template: ${parent.source.file} extends itself.`);
    this.chain.push(parent);
    this.hasExtended = true;
  }

  renderBlock(name: string, scope: Frame | undefined, output: Value[], required: boolean): void {
    if (required && this.bodiesOf(name).length < 2) {
      throw new TsibleError(`Required block '${name}' not found`);
    }
    this.runBlock(name, 0, (scope ?? this.frame).apart(), output);
  }

  private runBlock(name: string, level: number, frame: Frame, output: Value[]): void {
    frame.set('super', this.parentOf(name, level, frame));
    this.bodiesOf(name)[level]!(this.render, frame, output);
  }

  private bodiesOf(name: string): Body[] {
    return this.chain.flatMap(({ blocks }) => blocks.get(name) ?? []);
  }

  private parentOf(name: string, level: number, scope: Frame): Value {
    if (level + 1 < this.bodiesOf(name).length) return this.reference(name, level + 1, scope);
    return new Undefined(() => `there is no parent block called '${name}'.`);
  }

  private reference(name: string, level: number, scope: Frame): Callable {
    const call = (): Value => this.render.capture(scope.apart(), (frame, output) => this.runBlock(name, level, frame, output));
    return new Callable(name, call, { attributes: (member) => (member === 'super' ? this.parentOf(name, level, scope) : undefined) });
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
