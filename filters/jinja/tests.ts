import {
  Blank,
  type Comparison,
  defineTest,
  equals,
  Failure,
  holds,
  isDict,
  isIterable,
  numeric,
  Opaque,
  operate,
  str,
  type Test,
  Undefined,
  type Value,
} from 'tsible/sdk';

/** 2.20 refuses to test the type of an undefined value; older releases said no. */
function ofKind(name: string, summary: string, check: (value: Value) => boolean): Test {
  const apply = (input: Value): boolean => (input instanceof Failure ? input.fail() : check(input));
  return defineTest({ name, summary, exact: true, acceptsUndefined: true, apply });
}

function unary(name: string, summary: string, check: (value: Value) => boolean): Test {
  return defineTest({ name, summary, exact: true, apply: check });
}

function binary(names: string[], summary: string, parameter: string, check: (value: Value, other: Value) => boolean): Test {
  const [name = '', ...aliases] = names;
  const options = { [parameter]: { description: 'The other value.' } };
  const signature = { name, aliases, summary, options };
  return defineTest({ ...signature, exact: true, required: [parameter], apply: (input, args) => check(input, args[parameter]!) });
}

function comparison(operator: Comparison, names: string[], summary: string): Test {
  return binary([...names, operator], summary, 'other', (value, other) => holds(operator, value, other));
}

const isMissing = (value: Value): boolean => value instanceof Undefined || value instanceof Blank;
const leaves = (value: Value, divisor: Value, remainder: bigint): boolean => equals(operate('%', value, divisor), remainder);

export const kinds = [
  ofKind('defined', 'The value exists.', (value) => !isMissing(value)),
  ofKind('undefined', 'The value does not exist.', isMissing),
  ofKind('none', 'The value is None.', (value) => value === null),
  ofKind('true', 'The value is the boolean true.', (value) => value === true),
  ofKind('false', 'The value is the boolean false.', (value) => value === false),
  ofKind('boolean', 'The value is a boolean.', (value) => typeof value === 'boolean'),
  ofKind('integer', 'The value is an integer.', (value) => typeof value === 'bigint'),
  ofKind('float', 'The value is a float.', (value) => typeof value === 'number'),
  ofKind('number', 'The value is an integer, a float or a boolean.', (value) => numeric(value) !== undefined),
  ofKind('string', 'The value is text.', (value) => typeof value === 'string'),
  ofKind('mapping', 'The value is a dict.', isDict),
  ofKind('sequence', 'The value has a length and can be indexed, as text, lists and dicts can.', isIterable),
  unary('iterable', 'The value can be looped over.', isIterable),
  unary('callable', 'The value is a macro or a method.', (value) => value instanceof Opaque && value.call !== undefined),
  unary('escaped', 'The value comes straight from `escape` or `safe`.', () => false),
];

export const properties = [
  unary('odd', 'The number is odd.', (value) => leaves(value, 2n, 1n)),
  unary('even', 'The number is even.', (value) => leaves(value, 2n, 0n)),
  unary(
    'lower',
    'All the letters are in lower case.',
    (value) => /\p{Lowercase}/u.test(str(value)) && !/[\p{Uppercase}\p{Lt}]/u.test(str(value)),
  ),
  unary(
    'upper',
    'All the letters are in upper case.',
    (value) => /\p{Uppercase}/u.test(str(value)) && !/[\p{Lowercase}\p{Lt}]/u.test(str(value)),
  ),
  binary(['divisibleby'], 'The number divides by another with nothing left over.', 'num', (value, divisor) => leaves(value, divisor, 0n)),
  binary(['in'], 'The value is in a list, a dict or a text.', 'seq', (value, container) => holds('in', value, container)),
  defineTest({
    name: 'sameas',
    summary: 'The value is the very same object as another.',
    exact: true,
    acceptsUndefined: true,
    options: { other: { description: 'The other value.' } },
    required: ['other'],
    apply: (input, { other }) => (input instanceof Failure ? input.fail() : input === other),
  }),
];

export const comparisons = [
  comparison('==', ['eq', 'equalto'], 'The value equals another.'),
  comparison('!=', ['ne'], 'The value differs from another.'),
  comparison('<', ['lt', 'lessthan'], 'The value is less than another.'),
  comparison('<=', ['le'], 'The value is at most another.'),
  comparison('>', ['gt', 'greaterthan'], 'The value is greater than another.'),
  comparison('>=', ['ge'], 'The value is at least another.'),
];

export const plugins = (['filter', 'test'] as const).map((kind) =>
  defineTest({ name: kind, summary: `The ${kind} exists.`, exact: true, apply: (input, _, context) => context.has(kind, str(input)) }),
);
