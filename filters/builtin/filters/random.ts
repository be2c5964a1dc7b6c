import { defineFilter, isDict, isIterable, iterate, PythonRandom, Range, toIndex, truthy, TsibleError } from 'tsible/sdk';

const seed = { description: 'Gives the same result every time, and the one that Ansible gives.' } as const;

export const random = defineFilter({
  name: 'random',
  summary: 'A random item of a list, or a random integer below a limit.',
  exact: true,
  options: { start: { description: 'The least integer.' }, step: { description: 'The distance between the integers.' }, seed },
  apply(input, args) {
    const generator = new PythonRandom(args.seed);
    const [start, step] = [args.start, args.step].map((bound) =>
      bound !== undefined && truthy(bound) ? BigInt(toIndex(bound)) : undefined,
    );
    if (typeof input === 'bigint' || typeof input === 'boolean') return generator.randrange(start ?? 0n, BigInt(input), step);
    if (!isIterable(input) || isDict(input)) throw new TsibleError('random can only be used on sequences and integers');
    if (start ?? step) throw new TsibleError('start and step can only be used with integer values');
    if (input instanceof Range) return generator.randrange(input.start, input.stop, input.step);
    return generator.choice(iterate(input));
  },
});

export const shuffle = defineFilter({
  name: 'shuffle',
  summary: 'The items in a random order.',
  exact: true,
  options: { seed },
  apply: (input, args) =>
    isIterable(input) ? new PythonRandom(truthy(args.seed ?? null) ? args.seed : null).shuffle([...iterate(input)]) : input,
});
