import { contains, defineTest, str, type Test, truthy, type Value } from 'tsible/sdk';
import { compile, ignorecase, multiline } from '../filters/regex.ts';
import { splitUrl } from '../url-parts.ts';

function regexTest(name: string, summary: string, usual: 'search' | 'match'): Test {
  return defineTest({
    name,
    summary,
    exact: true,
    options: {
      pattern: { default: '', description: 'The regular expression.' },
      ignorecase,
      multiline,
      match_type: { type: 'string', enum: ['search', 'match', 'fullmatch'], description: 'Anywhere, at the start, or the whole text.' },
    },
    apply: (input, args) => compile(args.pattern, args)[args.match_type ?? usual](str(input)) !== undefined,
  });
}

function uriTest(name: string, summary: string, holds: (parts: ReturnType<typeof splitUrl>) => boolean): Test {
  return defineTest({
    name,
    summary,
    exact: true,
    options: { schemes: { description: 'The schemes to accept; any by default.' } },
    apply(input: Value, { schemes = null }) {
      if (typeof input !== 'string') return false;
      const parts = splitUrl(input);
      return (!truthy(schemes) || contains(schemes, parts.scheme)) && holds(parts);
    },
  });
}

export const tests = [
  regexTest('match', 'Whether a regular expression matches at the start of the text.', 'match'),
  regexTest('search', 'Whether a regular expression matches anywhere in the text.', 'search'),
  regexTest('regex', 'Whether a regular expression matches the text, in the way that `match_type` says.', 'search'),
  uriTest('uri', 'Whether the text can be read as a URI.', () => true),
  uriTest('url', 'Whether the text is a URL with a host, or one of a file.', ({ scheme, netloc }) => netloc !== '' || scheme === 'file'),
  uriTest('urn', 'Whether the text is a URN.', ({ scheme }) => scheme === 'urn'),
];
