import {
  compileRegex,
  defineFilter,
  equals,
  escapeRegex,
  expectText,
  type PythonRegex,
  str,
  truthy,
  TsibleError,
  type Value,
} from 'tsible/sdk';

export const ignorecase = { type: 'boolean', default: false, description: 'Match letters of either case.' } as const;
export const multiline = { type: 'boolean', default: false, description: 'Let ^ and $ match at every line.' } as const;

export function compile(pattern: Value, flags: { ignorecase: boolean; multiline: boolean }): PythonRegex {
  return compileRegex(expectText(pattern, 'A regular expression'), { ignoreCase: flags.ignorecase, multiline: flags.multiline });
}

export const regexReplace = defineFilter({
  name: 'regex_replace',
  summary: 'Replace what a regular expression matches.',
  exact: true,
  strict: true,
  options: {
    pattern: { default: '', description: 'The regular expression.' },
    replacement: { default: '', description: 'The new text; \\1 and \\g<name> stand for groups.' },
    ignorecase,
    multiline,
    count: { type: 'integer', default: 0, description: 'The most replacements to make; 0 for all.' },
    mandatory_count: { default: 0, description: 'Fail unless there are exactly this many.' },
  },
  apply(input, args) {
    const [text, made] = compile(args.pattern, args).subn(expectText(args.replacement, 'regex_replace'), str(input), args.count);
    if (truthy(args.mandatory_count) && !equals(BigInt(made), args.mandatory_count)) {
      throw new TsibleError(`'${str(args.pattern)}' should match ${str(args.mandatory_count)} times, but matches ${made} times.`);
    }
    return text;
  },
});

export const regexFindall = defineFilter({
  name: 'regex_findall',
  summary: 'Every match of a regular expression, or its groups.',
  exact: true,
  options: { regex: { description: 'The regular expression.' }, multiline, ignorecase },
  required: ['regex'],
  apply: (input, args) => compile(args.regex, args).findall(str(input)),
});

function groupOf(reference: Value): string | number {
  const [, name, index] = /^\\(?:g<(\S+)>|(\d+))/.exec(str(reference)) ?? [];
  if (name === undefined && index === undefined) {
    throw new TsibleError(`Unknown argument '${str(reference)}': name a group as \\1 or \\g<name>.`);
  }
  return name ?? Number(index);
}

export const regexSearch = defineFilter({
  name: 'regex_search',
  summary: 'The first match of a regular expression, or a list of the groups named after it; None without a match.',
  description: 'Takes `ignorecase` and `multiline`.',
  exact: true,
  variadic: true,
  openEnded: true,
  options: { regex: { description: 'The regular expression.' } },
  required: ['regex'],
  apply(input, { regex, rest, keywords }) {
    const groups = rest.map(groupOf);
    const flag = (name: string) => truthy(keywords.get(name) ?? false);
    const match = compile(regex, { ignorecase: flag('ignorecase'), multiline: flag('multiline') }).search(str(input));
    if (!match) return null;
    return groups.length > 0 ? groups.map((group) => match.group(group)) : match.group(0);
  },
});

export const regexEscape = defineFilter({
  name: 'regex_escape',
  summary: 'A regular expression that matches the text as it is.',
  exact: true,
  strict: true,
  options: { re_type: { type: 'string', enum: ['python', 'posix_basic'], default: 'python', description: 'The dialect to escape for.' } },
  apply: (input, { re_type }) => (re_type === 'python' ? escapeRegex(str(input)) : str(input).replace(/[\].[^$*\\]/g, '\\$&')),
});
