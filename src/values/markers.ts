import type { TsibleError } from '../errors/errors.ts';
import { Opaque, Undefined, type Value } from './value.ts';

/** An error that is raised only if the value is used, as in Ansible. Unlike an undefined value, `default` does not hide it. */
export class Failure extends Undefined {
  readonly error: TsibleError;

  constructor(error: TsibleError) {
    super(() => error.message, error.origin);
    this.error = error;
  }

  override fail(): never {
    throw this.error;
  }
}

/** A `!vault` value that the run cannot open. It is defined all the same. */
export class LockedVault extends Failure {}

/** What `a if b` gives when `b` is false. It prints as nothing. */
export class Blank extends Opaque {
  readonly typeName = 'Undefined';
  /** 2.20 lets no `default` replace it, and refuses it as a result. This is the result that older releases gave. */
  readonly result: Value;

  constructor(result: Value) {
    super();
    this.result = result;
  }

  override repr(): string {
    return 'Undefined';
  }

  override str(): string {
    return '';
  }

  override truthy(): boolean {
    return false;
  }

  override items(): Value[] {
    return [];
  }

  override data(): Value {
    return this.result;
  }
}

export const BLANK = new Blank('');

const isMarker = (value: Value): value is Undefined => typeof value === 'object' && value instanceof Undefined;

/** The first undefined or failed value. */
export function firstMarker(values: Iterable<Value> | undefined): Undefined | undefined {
  if (Array.isArray(values)) return values.find(isMarker);
  if (values) for (const value of values) if (isMarker(value)) return value;
  return undefined;
}
