import { defineFilter, type Filter, isDict, truthy, TsibleError, typeName, type Value } from 'tsible/sdk';
import { Block, type Family } from './block.ts';
import { queryOf } from './queries.ts';

/** These filters lived in ansible.netcommon before. */
export function named(name: string, summary: string) {
  return { name, aliases: [`ansible.netcommon.${name}`], summary, exact: true } as const;
}

const query = {
  type: 'string',
  default: '',
  description: 'What to tell about it, a position in it, or a network that it must lie in.',
} as const;

function ask(value: Value, question: string, family?: Family): Value {
  if (Array.isArray(value)) return value.map((item) => ask(item, question, family)).filter(truthy);
  const block = Block.parse(value, family);
  if (!block || (family && block.family !== family)) return false;
  const given = typeof value === 'string' && !/^\d+(?:\/|$)/.test(value) ? value : block.cidr();
  return queryOf(question)(block, given, typeof value === 'string' && value.includes('/'));
}

function checked(input: Value, name: string): Value {
  if (input !== null && typeof input !== 'number' && !isDict(input)) return input;
  throw new TsibleError(`Unrecognized type <${typeName(input)}> for ${name} filter <value>`);
}

function familyFilter(family: Family): Filter {
  return defineFilter({
    ...named(`ipv${family}`, `As ipaddr, for IPv${family} alone.`),
    options: { query },
    apply: (input, args) => ask(checked(input, `ipv${family}`), args.query, family),
  });
}

export const filters = [
  defineFilter({
    ...named('ipaddr', 'Check, select or take apart IP addresses and networks. Anything else gives false.'),
    examples: "{{ '192.0.2.10/24' | ansible.utils.ipaddr('network') }}",
    options: { query, version: { type: 'integer', enum: [0, 4, 6], description: 'Accept only this version.' } },
    apply: (input, args) => ask(checked(input, 'ipaddr'), args.query, args.version || undefined),
  }),
  familyFilter(4),
  familyFilter(6),
  defineFilter({
    ...named('ipwrap', 'Put IPv6 addresses in square brackets, and leave the rest.'),
    options: { query },
    apply(input, args) {
      if (Array.isArray(input)) return input.map((item) => (truthy(ask(item, args.query)) ? ask(item, 'wrap') : item));
      const answer = ask(checked(input, 'ipwrap'), args.query);
      return truthy(answer) ? ask(answer, 'wrap') : input;
    },
  }),
];
