import { isIPv6 } from 'node:net';
import { TsibleError } from '../errors/errors.ts';

const MOST_HOSTS = 1_000_000;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANGE = /\[(?:[a-z]:[a-z]|\d+:\d+)(?::\d+)?\]/gi;
const HEX_RANGE = /\[[\da-f]+:[\da-f]+(?::\d+)?\]/gi;
const LABEL = /^(?!-)[\p{L}\p{N}_-]*[\p{L}\p{N}]$/u;

export interface Address {
  readonly host: string;
  readonly port?: number;
}

/** Splits `host:port` or `[address]:port`. Nothing if the text is no host name or address; ranges may stand in either. */
export function parseAddress(text: string): Address | undefined {
  const withPort = /^\[((?:[^[\]]|\[[^\]]*\])+)\]:(\d+)$/.exec(text) ?? /^((?:[^:[\]]|\[[^\]]*\])*):(\d+)$/.exec(text);
  const host = withPort?.[1] ?? text;
  const named = host
    .replace(RANGE, '0')
    .split('.')
    .every((label) => LABEL.test(label));
  if (!named && !isIPv6(host.replace(HEX_RANGE, '0'))) return undefined;
  return withPort ? { host, port: Number(withPort[2]) } : { host };
}

function rangeMembers(range: string): string[] {
  const [given = '', last, stride = '1', ...extra] = range.split(':');
  const first = given || '0';
  if (last === undefined || extra.length > 0) throw new TsibleError('host range must be begin:end or begin:end:step');
  if (last === '') throw new TsibleError('host range must specify end value');
  const padded = first.length > 1 && first.startsWith('0');
  if (padded && first.length !== last.length) throw new TsibleError('host range must specify equal-length begin and end formats');

  const lettered = /^[a-z]:[a-z]$/i.test(`${first}:${last}`);
  const [from, to] = lettered ? [LETTERS.indexOf(first), LETTERS.indexOf(last)] : [Number(first), Number(last)];
  const step = Number(stride);
  if (![from, to, step].every(Number.isInteger) || step < 1) throw new TsibleError(`[${range}] is not a range of numbers or letters`);
  if (lettered && from > to) throw new TsibleError('host range must have begin <= end');
  const length = Math.max(0, Math.floor((to - from) / step) + 1);
  checkHostCount(length);
  return Array.from({ length }, (_, index) => from + index * step).map((position) =>
    lettered ? LETTERS[position]! : String(position).padStart(padded ? first.length : 0, '0'),
  );
}

export function checkHostCount(count: number): void {
  if (count > MOST_HOSTS) throw new TsibleError(`One entry may name at most ${MOST_HOSTS} hosts.`);
}

/** The hosts that an inventory entry such as `web[01:20].example.com:2222` stands for. */
export function expandHosts(entry: string): { names: string[]; port?: number } {
  const { host, port } = parseAddress(entry) ?? { host: entry };
  if (!host.includes('[')) return { names: [host], port };
  let names = [''];
  for (const [index, part] of host.split(/\[([^\]]*)\]/).entries()) {
    if (index % 2 === 0 && part.includes('[')) throw new TsibleError(`host range is not closed in '${entry}'`);
    const choices = index % 2 === 0 ? [part] : rangeMembers(part);
    checkHostCount(names.length * choices.length);
    names = names.flatMap((name) => choices.map((choice) => name + choice));
  }
  return { names, port };
}
