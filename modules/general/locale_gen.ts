import { change, defineModule, fail, replaceFile, unchanged } from 'tsible/sdk';
import { lines, survey, words } from '../builtin/facts/survey.ts';
import { mustRun } from '../builtin/system/steps.ts';

const LIST = '/etc/locale.gen';
const SUPPORTED = ['/usr/share/i18n/SUPPORTED', '/usr/local/share/i18n/SUPPORTED'];

/** `locale -a` spells `UTF-8` as `utf8`. */
const normalised = (name: string) => name.replace(/\.[^@]*/, (charset) => charset.toLowerCase().replaceAll('-', ''));

/** The list with a locale's line uncommented or added, or else commented out. */
function withLocale(text: string, name: string, charset: string | undefined, wanted: boolean): string {
  let found = false;
  const edited = text.replace(/^#?[ \t]*(\S+)[ \t]+(\S+)[ \t]*\r?$/gm, (line, locale: string, itsCharset: string) => {
    if (normalised(locale) !== normalised(name)) return line;
    found = true;
    return `${wanted ? '' : '# '}${locale} ${itsCharset}`;
  });
  return found || !wanted || !charset ? edited : `${edited}${/^$|\n$/.test(edited) ? '' : '\n'}${name} ${charset}\n`;
}

export default defineModule({
  name: 'locale_gen',
  summary: 'Generate or remove locales, through /etc/locale.gen.',
  options: {
    name: { type: 'array', items: { type: 'string' }, description: 'The locales, such as `de_CH.UTF-8`.' },
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether they should exist.' },
  },
  required: ['name'],
  examples: `- locale_gen:
    name: [en_GB.UTF-8, nl_NL.UTF-8]`,

  async plan({ args: { name: names, state }, host }) {
    const [before, current, seen] = await Promise.all([
      host.readText(LIST),
      host.stat(LIST, { follow: true }),
      survey(host, [{ files: SUPPORTED, script: 'part built; locale -a' }]),
    ]);
    if (before === undefined) fail(`${LIST} is missing. Is the package "locales" installed?`);
    const built = new Set(lines(seen.output('built')).map(normalised));
    const charsets = new Map(
      SUPPORTED.flatMap((path) => lines(seen.text(path)))
        .map(words)
        .map(([locale, charset]) => [locale, charset]),
    );
    const unknown = names.filter((name) => !charsets.has(name) && !built.has(normalised(name)));
    if (unknown.length > 0) fail(`The following locales you have entered are not available on your system: ${unknown.join(', ')}`);
    const wanted = state === 'present';
    const result = { name: names, mechanism: 'glibc', ubuntu_mode: false };
    if (names.every((name) => built.has(normalised(name)) === wanted)) return unchanged(result);
    const after = names.reduce((text, name) => withLocale(text, name, charsets.get(name), wanted), before);
    return change({
      diff: { before, after, before_header: LIST, after_header: LIST },
      result,
      async apply() {
        if (after !== before) await replaceFile(host, { path: LIST, content: after, current });
        await mustRun(host, ['locale-gen']);
      },
    });
  },
});
