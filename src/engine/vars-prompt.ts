import { ParseError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { entriesOf, expectDict, pickKeywords } from '../playbook/keywords.ts';
import type { Play } from '../playbook/model.ts';
import { str } from '../values/text.ts';
import { authored, type Dict, dict, type Value } from '../values/value.ts';
import { PlayVariables } from '../variables/play-variables.ts';
import { KeywordValues } from './keyword-values.ts';
import type { Project } from './project.ts';

const KEYS = ['name', 'prompt', 'default', 'private', 'confirm', 'encrypt', 'salt_size', 'salt', 'unsafe'];

async function ask(project: Project, name: string, entry: KeywordValues): Promise<string | undefined> {
  const { options, reporter } = project;
  const [text, fallback, hidden] = [entry.text('prompt') ?? name, entry.text('default'), entry.flag('private') ?? true];
  const message = fallback === undefined ? `${text}: ` : `${text} [${fallback}]: `;
  const given = dict({
    encrypt: entry.text('encrypt'),
    confirm: entry.flag('confirm'),
    unsafe: entry.flag('unsafe'),
    salt: entry.value('salt'),
    salt_size: entry.value('salt_size'),
    default: fallback,
  });
  reporter.emit({ type: 'vars-prompt', name, prompt: text, private: hidden, options: given });
  for (;;) {
    const answer = await options.prompt?.({ message, hidden, signal: options.signal });
    if (answer === undefined) reporter.warn({ message: 'Not prompting as we are not in interactive mode' });
    if (
      answer === undefined ||
      !entry.flag('confirm') ||
      answer === (await options.prompt?.({ message: `confirm ${message}`, hidden, signal: options.signal }))
    ) {
      return answer;
    }
    reporter.message('***** VALUES ENTERED DO NOT MATCH ****', 0);
  }
}

/** The play's `vars_prompt` variables, but for those that `-e` gives. A listing asks nothing and takes the defaults. */
export async function promptedVariables(project: Project, play: Play, interactive: boolean): Promise<Dict> {
  const prompted: Dict = new Map();
  const keyword = play.keywords.get('vars_prompt');
  if (!keyword) return prompted;
  const templar = project.templar(project.variables.scope({ directory: play.directory, play: new PlayVariables(play, play.roster) }));
  for (const { value, origin } of entriesOf(keyword)) {
    const data = expectDict(value, 'A vars_prompt entry', origin);
    const unknown = [...data.keys()].map(str).find((key) => !KEYS.includes(key));
    if (unknown)
      throw new ParseError(`Invalid vars_prompt data structure, found unsupported key '${unknown}'.${didYouMean(unknown, KEYS)}`, {
        origin,
      });
    const entry = new KeywordValues(pickKeywords(data, KEYS), templar);
    const name = entry.text('name');
    if (!name) throw new ParseError("Invalid vars_prompt data structure, missing 'name' key", { origin });
    if (project.extraVars.has(name)) continue;
    const answer = interactive ? await ask(project, name, entry) : undefined;
    const text = answer || (entry.text('default') ?? answer ?? 'None');
    const scheme = entry.text('encrypt');
    const salting = dict({ salt: entry.value('salt'), salt_size: entry.value('salt_size') });
    const result: Value = scheme
      ? templar.filter('password_hash', text, [scheme], salting)
      : entry.flag('unsafe')
        ? text
        : authored(text, origin);
    prompted.set(name, result);
  }
  return prompted;
}
