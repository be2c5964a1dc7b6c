import type { Plain, PlainObject } from '../values/plain.ts';
import type { Value } from '../values/value.ts';

/** JSON Schema for one option, with Ansible's additions. Values are coerced to `type` as Ansible coerces them. */
export interface Option {
  /** Without one, any value is taken as it is. */
  readonly type?: 'string' | 'integer' | 'number' | 'boolean' | 'array' | 'object';
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly (string | number | boolean)[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly pattern?: string;
  readonly items?: Option;
  readonly properties?: Options;
  /** Of `properties`. */
  readonly required?: readonly string[];
  readonly aliases?: readonly string[];
  /** `path` expands `~` and `$VARIABLE` on the host. */
  readonly format?: 'path';
  /** The value is masked in results and output. */
  readonly secret?: boolean;
  /** The value is left out of the result's `invocation`, but not masked elsewhere. */
  readonly unlogged?: boolean;
  /** Gives the Python value, not plain JavaScript: floats stay floats, and dicts keep their keys' types and order. */
  readonly exact?: boolean;
  /** An exact or untyped option gets a null that the task gave, in place of its default. */
  readonly nullable?: boolean;
  /** Takes bare Jinja expressions, one or a list, as `assert` does, and leaves them for the module to evaluate. */
  readonly expression?: boolean;
}

/** A bare expression that the playbook's author wrote. */
export interface Expression {
  readonly source: Value;
  /** As a condition. */
  holds(): boolean;
  /** Its text, and its value with a note in place of whatever is undefined. */
  inspect(): { readonly text: string; readonly value: Value };
}

export type Options = Readonly<Record<string, Option>>;

/** Rules across options. An option counts as given if it is not null. */
export interface Constraints<Name extends string = string> {
  readonly requiredTogether?: readonly (readonly Name[])[];
  readonly mutuallyExclusive?: readonly (readonly Name[])[];
  readonly requiredOneOf?: readonly (readonly Name[])[];
  /** When `option` has `value`, all of `requires` must be given, or with `any`, one of them. */
  readonly requiredIf?: readonly { option: Name; value: unknown; requires: readonly Name[]; any?: boolean }[];
  readonly requiredBy?: { readonly [Key in Name]?: readonly Name[] };
}

type RequiredOf<O> = O extends { required: readonly (infer Name)[] } ? Name : never;

/** The type that an option's schema describes. `Untyped` stands where it gives none. */
export type TypeOf<O, Untyped = Plain> = O extends { exact: true }
  ? Value
  : O extends { expression: true }
    ? Expression[]
    : O extends { enum: readonly (infer Choice)[] }
      ? Choice
      : O extends { type: 'string' }
        ? string
        : O extends { type: 'integer' | 'number' }
          ? number
          : O extends { type: 'boolean' }
            ? boolean
            : O extends { type: 'array'; items: infer Item }
              ? TypeOf<Item, Untyped>[]
              : O extends { type: 'array' }
                ? Untyped[]
                : O extends { type: 'object'; properties: infer Properties }
                  ? Arguments<Properties, RequiredOf<O>, Untyped>
                  : O extends { type: 'object' }
                    ? PlainObject
                    : Untyped;

/** The arguments for a set of options. One that was not given, or given as null, is its default or `undefined`. */
export type Arguments<O, Required = never, Untyped = Plain> = {
  readonly [Name in keyof O]: Name extends Required
    ? TypeOf<O[Name], Untyped>
    : O[Name] extends { default: unknown }
      ? TypeOf<O[Name], Untyped>
      : TypeOf<O[Name], Untyped> | undefined;
};

/** What every plugin says about itself. */
export interface Documented {
  /** The short name. A bundled plugin's collection comes from its folder. */
  readonly name: string;
  readonly aliases?: readonly string[];
  /** One sentence. */
  readonly summary: string;
  readonly description?: string;
  /** YAML or Jinja that shows it in use. */
  readonly examples?: string;
  /** SHA-256 sums of the Python files that this plugin is a port of. It runs in their place. */
  readonly ports?: readonly string[];
}
