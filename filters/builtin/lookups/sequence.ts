import { defineLookup, expectText, parseKeyValues, percentFormat, TsibleError, within } from 'tsible/sdk';
import { withInlineOptions } from './inline-options.ts';

const OPTIONS = {
  start: { type: 'integer', default: 1, description: 'The first number.' },
  end: { type: 'integer', description: 'The last number.' },
  count: { type: 'integer', description: 'How many numbers, in place of `end`.' },
  stride: { type: 'integer', default: 1, description: 'The step.' },
  format: { type: 'string', default: '%d', description: 'A printf format for each number.' },
} as const;

const NUMBER = String.raw`0?x?[\da-f]+`;
const SHORT_FORM = new RegExp(`^(?:(?<start>${NUMBER})-)?(?<end>${NUMBER})(?:/(?<stride>${NUMBER}))?(?::(?<format>.+))?$`, 'i');

function wordsOf(term: string): Iterable<[string, string]> {
  const groups = SHORT_FORM.exec(term)?.groups;
  if (groups) return Object.entries(groups).filter(([, text]) => text !== undefined);
  const words = parseKeyValues(term);
  if (words.has('_raw_params')) throw new TsibleError(`unrecognized arguments to with_sequence: ${words.get('_raw_params')}`);
  return words;
}

function lengthOf({ start, end, count, stride }: { start: number; end?: number; count?: number; stride: number }): number {
  if ((end === undefined) === (count === undefined)) throw new TsibleError('with_sequence needs either count or end, and not both.');
  if (count === 0 || stride === 0) return 0;
  // Counting down, Ansible overshoots `count`, and playbooks have been written around that.
  const distance = (end ?? start + count! * stride - 1) - start;
  if (distance * stride < 0) {
    throw new TsibleError(stride > 0 ? 'to count backwards make stride negative' : "to count forward don't make stride negative");
  }
  return Math.floor(distance / stride) + 1;
}

export const sequence = defineLookup({
  name: 'sequence',
  summary: 'A run of numbers, as text.',
  examples: 'with_sequence: start=0 end=10 stride=2 format=node%02d',
  exact: true,
  openEnded: true,
  options: OPTIONS,
  run(terms, args, { dialect }) {
    const onlyKeywords = dialect === 'current' && terms.length === 0 && (args.end ?? args.count) !== undefined;
    return (onlyKeywords ? [''] : terms).flatMap((term) => {
      const range = withInlineOptions(args, OPTIONS, wordsOf(expectText(term, "The 'sequence' lookup")));
      const length = within('items in a list', lengthOf(range));
      if (length > 0 && range.format.split('%').length !== 2) throw new TsibleError(`bad formatting string: ${range.format}`);
      return Array.from({ length }, (_, index) => percentFormat(range.format, BigInt(range.start + index * range.stride)));
    });
  },
});
