import { TsibleError } from '../../errors/errors.ts';
import { truthy } from '../../values/compare.ts';
import { toIndex } from '../../values/convert.ts';
import { DateTime } from '../../values/dates.ts';
import { packed, unmarked, withMark } from '../../values/marks.ts';
import { Range } from '../../values/range.ts';
import { repr } from '../../values/text.ts';
import { type Dict, OMIT, Undefined, type Value } from '../../values/value.ts';
import { markerAmong } from '../lazy.ts';
import type { Templar } from '../templar.ts';
import { asText, Callable, methodTable, optionalText, Transient } from './callable.ts';
import { dictMethod, updateFromCall } from './container-methods.ts';

export class Namespace extends Transient {
  readonly typeName = 'Namespace';
  readonly entries: Dict = new Map();

  override attribute(name: string): Value | undefined {
    const value = this.entries.get(name);
    return value === undefined ? undefined : withMark(this.entries, name, value);
  }

  override repr(): string {
    return `<Namespace ${repr(this.entries)}>`;
  }
}

class Cycler extends Transient {
  readonly typeName = 'Cycler';
  readonly choices: Value[];
  position = 0;

  constructor(choices: Value[]) {
    super();
    if (choices.length === 0) throw new TsibleError('at least one item has to be provided');
    this.choices = choices;
  }

  override attribute(name: string): Value | undefined {
    return name === 'current' ? this.choices[this.position % this.choices.length] : cyclerMethod(this, name);
  }
}

const cyclerMethod = methodTable<Cycler>({
  next: [[], (cycler) => cycler.choices[cycler.position++ % cycler.choices.length]!],
  reset: [
    [],
    (cycler) => {
      cycler.position = 0;
      return null;
    },
  ],
});

function range(...bounds: (Value | undefined)[]): Range {
  const [start = 0n, stop, step = 1n] = bounds.map((bound = null) => (typeof bound === 'bigint' ? bound : BigInt(toIndex(bound))));
  return stop === undefined ? new Range(0n, start, 1n) : new Range(start, stop, step);
}

const plainGlobal = methodTable<Templar>({
  range: [['start', 'stop?', 'step?'], (_, ...bounds) => range(...bounds)],
  cycler: (_, choices) => new Cycler(choices),
  joiner: [
    ['sep?'],
    (_, separator = ', ') => {
      let calls = 0;
      return new Callable('joiner', () => (calls++ === 0 ? '' : separator));
    },
  ],
  namespace: (_, positional, keywords) => {
    const namespace = new Namespace();
    updateFromCall(namespace.entries, positional, keywords);
    return namespace;
  },
  now: [
    ['utc?', 'fmt?'],
    ({ environment }, utc = false, format = null) => {
      environment.volatileCalls++;
      const now = DateTime.now(truthy(utc));
      return truthy(format) ? now.strftime(asText(format)) : now;
    },
  ],
  undef: [['hint?'], (_, hint) => new Undefined(() => optionalText(hint) || 'Mandatory variable has not been overridden')],
  lipsum: () => {
    throw new TsibleError('lipsum() is not supported.');
  },
});

const DICT = new Callable(
  'dict',
  (positional, keywords) => markerAmong(positional[0] ?? null) ?? updateFromCall(new Map(), positional, keywords),
  { attributes: (name) => (name === 'fromkeys' ? dictMethod(new Map(), name) : undefined) },
);

function lookupFunction(templar: Templar, name: string, isolate: (value: Value) => Value): Callable {
  const call = ([plugin, ...terms]: Value[], keywords: Dict | undefined): Value =>
    isolate(templar.plugins.lookup(asText(unmarked(plugin ?? null)), packed(terms), keywords, name !== 'lookup'));
  return new Callable(name, call, { acceptsUndefined: true, takesMarks: true });
}

/** What a name means when no variable has it. `isolate` copies data that the template might change. */
export function globalNamed(name: string, templar: Templar, isolate: (value: Value) => Value): Value | undefined {
  if (name === 'lookup' || name === 'query' || name === 'q') return lookupFunction(templar, name, isolate);
  return name === 'omit' ? OMIT : name === 'dict' ? DICT : plainGlobal(templar, name);
}
