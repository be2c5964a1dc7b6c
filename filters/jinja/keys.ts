import { Failure, type Option, type TemplateContext, Undefined, type Value } from 'tsible/sdk';

export const attribute = { description: 'A key, an index or a dotted path to use from each item.' } as const satisfies Option;
export const caseSensitive = { type: 'boolean', default: false, description: 'Tell upper case from lower.' } as const satisfies Option;

/** Reads a dotted path such as `users.0.name` from an item; None reads the item itself. */
export function reader(context: TemplateContext, path: Value = null, fallback: Value = null): (item: Value) => Value {
  const steps =
    typeof path === 'string' ? path.split('.').map((step) => (/^\d+$/.test(step) ? BigInt(step) : step)) : path === null ? [] : [path];
  return (item) =>
    steps.reduce<Value>((value, step) => {
      const found = context.item(value, step);
      return fallback !== null && found instanceof Undefined && !(found instanceof Failure) ? fallback : found;
    }, item);
}

/** What to order a value by. */
export function folded(value: Value, keepCase: boolean): Value {
  return !keepCase && typeof value === 'string' ? value.toLowerCase() : value;
}
