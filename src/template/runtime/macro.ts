import { TsibleError } from '../../errors/errors.ts';
import { copyMarks, packed, withMark } from '../../values/marks.ts';
import { str } from '../../values/text.ts';
import { type Dict, tuple, Undefined, type Value } from '../../values/value.ts';
import { Callable } from './callable.ts';
import type { Frame } from './frame.ts';

export interface MacroSignature {
  readonly name: string;
  readonly parameters: readonly string[];
  /** Those of `varargs`, `kwargs` and `caller` that the body uses. */
  readonly extras: readonly string[];
}

export type Defaults = readonly (((frame: Frame) => Value) | undefined)[];

function fillFrame(
  frame: Frame,
  { name, parameters, extras }: MacroSignature,
  defaults: Defaults,
  positional: Value[],
  keywords: Dict,
): Frame {
  const take = (key: string, absent: () => Value): void => {
    frame.set(key, keywords.has(key) ? withMark(keywords, key, keywords.get(key)!) : absent());
    keywords.delete(key);
  };
  const leftOut = parameters.map((parameter, index) => index >= positional.length && !keywords.has(parameter));
  parameters.forEach((parameter, index) => {
    if (index < positional.length) frame.set(parameter, positional[index]!);
    else take(parameter, () => new Undefined(() => `parameter '${parameter}' was not provided`));
  });
  // A default sees every parameter, so it cannot reach a variable that has the name of one.
  defaults.forEach((fallback, index) => fallback && leftOut[index] && frame.set(parameters[index]!, fallback(frame)));
  if (extras.includes('caller')) take('caller', () => new Undefined(() => 'No caller defined'));
  if (extras.includes('kwargs')) frame.set('kwargs', keywords);
  else if (keywords.size > 0) throw new TsibleError(`macro '${name}' takes no keyword argument '${str([...keywords.keys()][0]!)}'`);
  if (extras.includes('varargs')) frame.set('varargs', packed(tuple(positional.slice(parameters.length))));
  else if (positional.length > parameters.length) {
    throw new TsibleError(`macro '${name}' takes not more than ${parameters.length} argument(s)`);
  }
  return frame;
}

export class Macro extends Callable {
  override readonly typeName = 'Macro';
  private readonly signature: MacroSignature;

  constructor(signature: MacroSignature, defaults: Defaults, closure: Frame, run: (frame: Frame) => Value) {
    const call = (positional: Value[], keywords: Dict | undefined) =>
      run(fillFrame(closure.child(), signature, defaults, positional, keywords ? copyMarks(keywords, new Map(keywords)) : new Map()));
    super(signature.name, call, { acceptsUndefined: true, takesMarks: true });
    this.signature = signature;
  }

  override attribute(name: string): Value | undefined {
    const { parameters, extras } = this.signature;
    if (name === 'caller' || name === 'catch_kwargs' || name === 'catch_varargs') return extras.includes(name.replace('catch_', ''));
    return name === 'name' ? this.name : name === 'arguments' ? tuple(parameters) : undefined;
  }

  override repr(): string {
    return `<Macro '${this.name}'>`;
  }
}
