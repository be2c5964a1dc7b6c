import { contains, defineTest, iterate, type Test, toBoolean, truthy, type Value } from 'tsible/sdk';
import { fingerprint, hashable } from '../filters/sets.ts';

function isSubset(part: Value, whole: Value): boolean {
  const keysOf = (items: Value) => iterate(items).map((item) => fingerprint(hashable(item)));
  const members = new Set(keysOf(whole));
  return keysOf(part).every((key) => members.has(key));
}

function truthTest(name: string, wanted: boolean): Test {
  return defineTest({
    name,
    summary: `Whether Python counts the input as ${wanted}.`,
    exact: true,
    options: { convert_bool: { type: 'boolean', default: false, description: 'Read words such as yes and off first.' } },
    apply: (input, { convert_bool }) => ((convert_bool ? toBoolean(input) : undefined) ?? truthy(input)) === wanted,
  });
}

const OTHER_LIST = { exact: true, options: { b: { description: 'The other list.' } }, required: ['b'] } as const;

export const tests = [
  truthTest('truthy', true),
  truthTest('falsy', false),
  defineTest({ name: 'all', summary: 'Whether every item is true.', exact: true, apply: (input) => iterate(input).every(truthy) }),
  defineTest({ name: 'any', summary: 'Whether some item is true.', exact: true, apply: (input) => iterate(input).some(truthy) }),
  defineTest({ name: 'nan', aliases: ['isnan'], summary: 'Whether the input is the float NaN.', exact: true, apply: Number.isNaN }),
  defineTest({
    name: 'subset',
    aliases: ['issubset'],
    summary: 'Whether the other list has every item of this one.',
    ...OTHER_LIST,
    apply: (input, { b }) => isSubset(input, b),
  }),
  defineTest({
    name: 'superset',
    aliases: ['issuperset'],
    summary: 'Whether this list has every item of the other.',
    ...OTHER_LIST,
    apply: (input, { b }) => isSubset(b, input),
  }),
  defineTest({
    name: 'contains',
    summary: 'Whether a list, dictionary or text has the value in it.',
    exact: true,
    options: { value: { description: 'What to look for.' } },
    required: ['value'],
    apply: (input, { value }) => contains(input, value),
  }),
];
