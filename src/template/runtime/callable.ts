import { TsibleError } from '../../errors/errors.ts';
import { packed } from '../../values/marks.ts';
import { str, typeName, wrongType } from '../../values/text.ts';
import { type Dict, Opaque, type Value } from '../../values/value.ts';

/** Something that exists only while a template runs, and so cannot be its result. */
export abstract class Transient extends Opaque {
  override repr(): string {
    return `<${this.typeName}>`;
  }
}

type Implementation = (positional: Value[], keywords: Dict | undefined) => Value;

export interface Traits {
  /** It is called even with undefined arguments. */
  readonly acceptsUndefined?: boolean;
  /** It alters the list or dict that it belongs to. */
  readonly changesData?: boolean;
  /** Its positional arguments keep their marks. */
  readonly takesMarks?: boolean;
  readonly attributes?: (name: string) => Value | undefined;
}

export class Callable extends Transient {
  readonly typeName: string = 'builtin_function_or_method';
  readonly name: string;
  readonly traits: Traits;
  private readonly implementation: Implementation;

  constructor(name: string, implementation: Implementation, traits: Traits = {}) {
    super();
    this.name = name;
    this.implementation = implementation;
    this.traits = traits;
  }

  override call(positional: Value[], keywords: Dict | undefined): Value {
    return this.implementation(positional, keywords);
  }

  override attribute(name: string): Value | undefined {
    return this.traits.attributes?.(name);
  }

  override repr(): string {
    return `<built-in method ${this.name}>`;
  }
}

export function invoke(callee: Value, positional: Value[], keywords: Dict | undefined): Value {
  const takesMarks = callee instanceof Callable && callee.traits.takesMarks;
  if (callee instanceof Opaque && callee.call) return callee.call(takesMarks ? positional : packed(positional), keywords);
  return wrongType(`'${typeName(callee)}' object is not callable`, callee);
}

/** A parameter that was left out is `undefined`. */
export type Arguments = (Value | undefined)[];

/** Matches a call to parameters such as `['old', 'new', 'count?']`. */
export function bind(name: string, parameters: readonly string[], positional: Value[], keywords: Dict | undefined): Arguments {
  if (positional.length > parameters.length) {
    throw new TsibleError(`${name}() takes at most ${parameters.length} arguments (${positional.length} given)`);
  }
  const given: Arguments = [...positional];
  for (const [key, value] of keywords ?? []) {
    const index = parameters.findIndex((parameter) => parameter.replace('?', '') === key);
    if (index < 0 || given[index] !== undefined) throw new TsibleError(`${name}() got an unexpected keyword argument '${str(key)}'`);
    given[index] = value;
  }
  const missing = parameters.find((parameter, index) => given[index] === undefined && !parameter.endsWith('?'));
  if (missing) throw new TsibleError(`${name}() is missing its argument '${missing}'`);
  return given;
}

/** A method of a built-in type: its parameters and its body, or a body that takes the call as it is. */
export type Method<Self> =
  | readonly [parameters: readonly string[], body: (self: Self, ...given: Arguments) => Value]
  | ((self: Self, positional: Value[], keywords: Dict | undefined) => Value);

/** Gives a function that finds a method by name and ties it to its object. `namingArguments` limits which take keywords. */
export function methodTable<Self>(
  methods: Record<string, Method<Self>>,
  traits?: Traits,
  namingArguments?: RegExp,
): (self: Self, name: string) => Callable | undefined {
  const table = new Map(Object.entries(methods));
  return (self, name) => {
    const method = table.get(name);
    if (!method) return undefined;
    const implementation: Implementation = (positional, keywords) => {
      if (keywords?.size && namingArguments?.test(name) === false) throw new TsibleError(`${name}() takes no keyword arguments`);
      return typeof method === 'function'
        ? method(self, positional, keywords)
        : method[1](self, ...bind(name, method[0], positional, keywords));
    };
    return new Callable(name, implementation, traits);
  };
}

export function asText(value: Value = null): string {
  return typeof value === 'string' ? value : wrongType(`must be str, not ${typeName(value)}`, value);
}

export function optionalText(value: Value = null): string | undefined {
  return value === null ? undefined : asText(value);
}
