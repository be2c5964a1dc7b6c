import { contains, defineTest, str, type Test, truthy, type Value } from 'tsible/sdk';
import { compile, ignorecase, multiline } from '../filters/regex.ts';
import { splitUrl, type UrlParts } from '../url-parts.ts';

const PATTERN = { pattern: { default: '', description: 'The regular expression.' }, ignorecase, multiline } as const;

function regexTest(name: 'search' | 'match', summary: string): Test {
  return defineTest({
    name,
    summary,
    exact: true,
    options: PATTERN,
    apply: (input, args) => !!compile(args.pattern, args)[name](str(input)),
  });
}

const regex = defineTest({
  name: 'regex',
  summary: 'Whether a regular expression matches the text, in the way that `match_type` says.',
  exact: true,
  strict: true,
  options: {
    ...PATTERN,
    match_type: {
      type: 'string',
      enum: ['search', 'match', 'fullmatch'],
      default: 'search',
      description: 'Anywhere, at the start, or the whole text.',
    },
  },
  apply: (input, args) => !!compile(args.pattern, args)[args.match_type](str(input)),
});

function uriTest(name: string, summary: string, holds: (parts: UrlParts) => boolean): Test {
  return defineTest({
    name,
    summary,
    exact: true,
    options: { schemes: { description: 'The schemes to accept; any by default.' } },
    apply(input: Value, { schemes = null }) {
      // Python reads any false value as empty text.
      if (typeof input !== 'string' && truthy(input)) return false;
      const parts = splitUrl(typeof input === 'string' ? input : '');
      return !!parts && (!truthy(schemes) || contains(schemes, parts.scheme)) && holds(parts);
    },
  });
}

export const tests = [
  regexTest('match', 'Whether a regular expression matches at the start of the text.'),
  regexTest('search', 'Whether a regular expression matches anywhere in the text.'),
  regex,
  uriTest('uri', 'Whether the text can be read as a URI.', () => true),
  uriTest('url', 'Whether the text is a URL with a host, or one of a file.', ({ scheme, netloc }) => netloc !== '' || scheme === 'file'),
  uriTest('urn', 'Whether the text is a URN.', ({ scheme }) => scheme === 'urn'),
];
