import { relative } from 'node:path';
import type { Secrets } from '../engine/secrets.ts';
import { type Origin, TsibleError } from '../errors/errors.ts';
import { formatJson } from '../values/json.ts';
import { TemplateText, type Value } from '../values/value.ts';
import type { Explanation } from './explanation.ts';

const WIDEST_DEFINITION = 100;
const MOST_HOSTS = 20;

export interface Style {
  readonly cwd: string;
  readonly secrets: Secrets;
}

export function placeOf(origin: Origin | undefined, cwd: string): string {
  if (!origin) return '';
  const file = origin.file.startsWith(`${cwd}/`) ? relative(cwd, origin.file) : origin.file;
  return origin.line ? `${file}:${origin.line}` : file;
}

function show(value: Value, { secrets }: Style): string {
  try {
    return formatJson(secrets.maskValue(value instanceof TemplateText ? value.source : value), { ensureAscii: false });
  } catch (error) {
    if (error instanceof TsibleError) return '(not data)';
    throw error;
  }
}

/** The value, then a line for each definition. */
export function formatExplanation(name: string, { value, note, definitions, merged }: Explanation, style: Style): string[] {
  const remark = note && style.secrets.mask(note);
  const head = value === undefined ? `${name}: ${remark}` : `${name} = ${show(value, style)}${remark ? ` (${remark})` : ''}`;
  const places = definitions.map(({ origin }) => placeOf(origin, style.cwd));
  const widthOf = (texts: string[]): number => Math.max(...texts.map((text) => text.length));
  const [levelWidth, placeWidth] = [widthOf(definitions.map(({ level }) => level)), widthOf(places)];
  const lines = definitions.map(({ level, value: written }, index) => {
    const text = show(written, style);
    const verdict = merged ? (index === 0 ? 'won   ' : 'merged') : index === 0 ? 'won ' : 'lost';
    const short = text.length > WIDEST_DEFINITION ? `${text.slice(0, WIDEST_DEFINITION)}...` : text;
    return `  ${verdict}  ${level.padEnd(levelWidth)}  ${places[index]!.padEnd(placeWidth)}  ${short}`;
  });
  return [head, ...lines];
}

export function formatHosts(hosts: ReadonlySet<string>, order: ReadonlyMap<string, number>, isComplete: boolean): string {
  const names = [...hosts].toSorted((a, b) => (order.get(a) ?? Infinity) - (order.get(b) ?? Infinity));
  const more = isComplete ? 0 : names.length - MOST_HOSTS;
  return more > 0 ? `${names.slice(0, MOST_HOSTS).join(', ')} and ${more} more` : names.join(', ');
}
