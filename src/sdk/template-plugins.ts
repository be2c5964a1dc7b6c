import { TsibleError } from '../errors/errors.ts';
import type { LookupFunction, TemplateContext, TemplateFunction } from '../template/contracts.ts';
import { fromPlain, type Plain, toPlain } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import { bindArguments } from './bind-arguments.ts';
import { checkDefinition } from './check-definition.ts';
import type { Arguments, Documented, Options } from './options.ts';

type Data<Exact> = Exact extends true ? Value : Plain;

/** `rest` holds the extra positional arguments of a `variadic` plugin, `keywords` the extra names of an `openEnded` one. */
type CallArguments<O, Required, Exact> = Arguments<O, Required, Data<Exact>> & {
  readonly rest: Data<Exact>[];
  readonly keywords: Map<string, Data<Exact>>;
};

export interface Signature<
  O extends Options = Options,
  Required extends string = string,
  Exact extends boolean = boolean,
> extends Documented {
  /** In positional order. An option without a `type` gets None as `null`; a typed one gets its default. */
  readonly options?: O;
  readonly required?: readonly Required[];
  readonly variadic?: boolean;
  readonly openEnded?: boolean;
  /** Takes and returns Python values instead of plain JavaScript. Lists and dicts are shared: copy before changing. */
  readonly exact?: Exact;
  /** Typed arguments are checked and not converted, as in Python: `'2'` is no integer, and None does not ask for the default. */
  readonly strict?: boolean;
  /** An exact plugin is also called with `Undefined` values. */
  readonly acceptsUndefined?: boolean;
}

export interface FunctionDefinition<O extends Options, Required extends string, Exact extends boolean, Output> extends Signature<
  O,
  Required,
  Exact
> {
  readonly apply: (input: Data<Exact>, args: CallArguments<O, Required, Exact>, context: TemplateContext) => Output;
}

export interface LookupDefinition<O extends Options, Required extends string, Exact extends boolean> extends Signature<O, Required, Exact> {
  readonly run: (
    terms: Data<Exact>[],
    args: CallArguments<O, Required, Exact>,
    context: TemplateContext,
  ) => Exact extends true ? Value[] : unknown[];
}

export type Filter = Signature & TemplateFunction & { readonly kind: 'filter' };
export type Test = Signature & TemplateFunction & { readonly kind: 'test' };
export type Lookup = Signature & LookupFunction & { readonly kind: 'lookup' };

type Body = (input: never, args: never, context: TemplateContext) => unknown;

function caller(kind: string, definition: Signature, body: Body): TemplateFunction['call'] {
  checkDefinition(definition, kind === 'lookup' ? 'run' : 'apply');
  const signature = { ...definition, kind };
  return (input, positional, keywords, context) => {
    const args = bindArguments(signature, positional, keywords) as never;
    if (signature.exact) return body(input as never, args, context) as Value;
    const output = body(toPlain(input) as never, args, context);
    if (output instanceof Promise) {
      output.catch(() => {});
      throw new TsibleError(`The ${kind} '${signature.name}' returned a promise, but templates do not wait. Make it synchronous.`);
    }
    if (kind === 'lookup' && !Array.isArray(output)) throw new TsibleError(`The lookup '${signature.name}' must return an array.`);
    return fromPlain(output);
  };
}

export function defineFilter<
  const O extends Options = Record<never, never>,
  const Required extends keyof O & string = never,
  Exact extends boolean = false,
>(definition: FunctionDefinition<O, Required, Exact, Exact extends true ? Value : unknown>): Filter {
  return { ...definition, kind: 'filter', call: caller('filter', definition, definition.apply) };
}

export function defineTest<
  const O extends Options = Record<never, never>,
  const Required extends keyof O & string = never,
  Exact extends boolean = false,
>(definition: FunctionDefinition<O, Required, Exact, boolean>): Test {
  return { ...definition, kind: 'test', call: caller('test', definition, definition.apply) };
}

export function defineLookup<
  const O extends Options = Record<never, never>,
  const Required extends keyof O & string = never,
  Exact extends boolean = false,
>(definition: LookupDefinition<O, Required, Exact>): Lookup {
  const call = caller('lookup', definition, definition.run);
  return { ...definition, kind: 'lookup', call: (terms, keywords, context) => call(terms, [], keywords, context) as Value[] };
}
