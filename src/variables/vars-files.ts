import { existsSync } from 'node:fs';
import { ParseError, TsibleError } from '../errors/errors.ts';
import { candidatesFor } from '../playbook/find-file.ts';
import { entriesOf, expectDict } from '../playbook/keywords.ts';
import type { Keyword } from '../playbook/model.ts';
import { str, typeName } from '../values/text.ts';
import { UndefinedError, type Value } from '../values/value.ts';
import { type Layer, LayerStack, layersOf, NO_LAYERS } from './layers.ts';
import type { PlayVariables } from './play-variables.ts';
import type { Variables } from './variables.ts';

export interface FileChooser {
  readonly host: string | undefined;
  /** What the choice of files may depend on. */
  readonly basis: readonly unknown[];
  /** Whether a name that is still undefined is an error, as it is once facts are there. */
  readonly strict: boolean;
  resolve(name: Value, earlierFiles: LayerStack): Value;
}

/** An entry that is a list gives the first of its files that exists. */
function readEntry(variables: Variables, play: PlayVariables, entry: Keyword, resolve: (name: Value) => Value): Layer[] {
  const names: string[] = [];
  for (const { value, origin } of entriesOf(entry)) {
    const name = resolve(value);
    if (typeof name !== 'string')
      throw new ParseError(`A vars_files entry must be text or a list of texts, not ${typeName(name)}.`, { origin });
    names.push(name);
    const file = candidatesFor([play.play.directory], 'vars', name).find((path) => existsSync(path));
    if (!file) continue;
    const data = variables.loader.load(file);
    const dicts = entriesOf(data === null ? undefined : { value: data, origin: { file } });
    return layersOf(
      'vars_files',
      dicts.map((one) => expectDict(one.value, 'A variables file', one.origin)),
    );
  }
  variables.warn({ message: `Skipping a vars_files item, as there is no such file: ${names.join(', ')}`, origin: entry.origin });
  return [];
}

export function varsFiles(variables: Variables, play: PlayVariables, chooser: FileChooser): LayerStack {
  const entries = entriesOf(play.play.keywords.get('vars_files'));
  if (entries.length === 0) return NO_LAYERS;
  const isFixed = entries.every((entry) => entriesOf(entry).every(({ value }) => typeof value === 'string'));
  const [key, basis] = isFixed ? [undefined, []] : [chooser.host, [chooser.strict, ...chooser.basis]];
  const known = play.files.get(key);
  if (known?.basis.every((part, index) => part === basis[index])) return known.stack;

  const layers: Layer[] = [];
  for (const entry of entries) {
    try {
      layers.push(...readEntry(variables, play, entry, (name) => chooser.resolve(name, new LayerStack(layers, false))));
    } catch (cause) {
      if (!(cause instanceof UndefinedError)) throw cause;
      const { origin } = entry;
      if (chooser.strict) throw new TsibleError(`The vars_files item '${str(entry.value)}' has an undefined variable.`, { origin, cause });
      if (chooser.host) variables.warn({ message: 'skipping vars_files item due to an undefined variable', origin });
    }
  }
  const stack = new LayerStack(layers);
  play.files.set(key, { basis, stack });
  return stack;
}
