import { fail, fnmatch } from 'tsible/sdk';
import { found, linesOf, PLAIN_LOCALE, streamsOf } from '../family/output.ts';
import type { DnfContext } from './options.ts';

export interface Rpm {
  readonly name: string;
  /** `epoch:version-release`, without an epoch of 0. */
  readonly evr: string;
  readonly arch: string;
}

const FORMAT = '%{NAME} %|EPOCH?{%{EPOCH}}:{0}|:%{VERSION}-%{RELEASE} %{ARCH}\\n';

export function labelOf({ name, evr, arch }: Rpm): string {
  return `${name}-${evr}.${arch}`;
}

function compareLabels(left: string, right: string): number {
  const [ours = [], theirs = []] = [left, right].map((label) => label.match(/\d+|[a-z]+|[~^]/gi) ?? []);
  // A tilde comes before the end of a label, and a caret after it but before anything else.
  const rank = (piece: string | undefined) => (piece === undefined ? 1 : piece === '~' ? 0 : piece === '^' ? 2 : /\d/.test(piece) ? 4 : 3);
  for (let at = 0; at < Math.max(ours.length, theirs.length); at++) {
    const [one = '', other = ''] = [ours[at], theirs[at]];
    const order =
      rank(ours[at]) - rank(theirs[at]) ||
      (/\d/.test(one) ? Number(BigInt(one) - BigInt(other)) : Number(one > other) - Number(one < other));
    if (order !== 0) return Math.sign(order);
  }
  return 0;
}

/** rpm's order: -1, 0 or 1. An epoch or release counts only if `wanted` has one. */
export function compareEvr(held: string, wanted: string): number {
  const [ours = [], theirs = []] = [held, wanted].map((evr) => /^(?:(\d+):)?([^-]*)(?:-(.*))?$/.exec(evr)?.slice(1) ?? []);
  return theirs.reduce<number>(
    (order, part: string | undefined, at) => order || (part === undefined ? 0 : compareLabels(ours[at] ?? '0', part)),
    0,
  );
}

/** Whether a package is one that `foo`, `foo*`, `foo-1.0-2.noarch` or `foo >= 1.0` stands for. */
export function matchesSpec({ name, evr, arch }: Rpm, spec: string): boolean {
  const [, subject, relation = '', version = ''] = /^([^\s<>=]+)\s*([<>=]+)\s*(\S+)$/.exec(spec) ?? [];
  if (subject !== undefined) return subject === name && relation.includes('<=>'.charAt(compareEvr(evr, version) + 1));
  const plain = evr.replace(/^\d+:/, '');
  const versions = [plain, evr.includes(':') ? evr : `0:${evr}`].flatMap((whole) => [whole, whole.replace(/-[^-]*$/, '')]);
  const forms = [name, ...versions.map((one) => `${name}-${one}`)].flatMap((form) => [form, `${form}.${arch}`]);
  return /[*?[]/.test(spec) ? forms.some((form) => fnmatch(form, spec)) : forms.includes(spec);
}

/** Whether `spec` names an older version of a package. */
export function isOlderThan(spec: string, { name, evr, arch }: Rpm): boolean {
  const [, subject, relation, version] = /^([^\s<>=]+)\s*(<=?|==?)\s*(\S+)$/.exec(spec) ?? [];
  if (version !== undefined) return subject === name && compareEvr(evr, version) >= (relation === '<' ? 0 : 1);
  const rest = spec.startsWith(`${name}-`) ? spec.slice(name.length + 1).replace(`.${arch}`, '') : '';
  return /^\d+[.:]|^\d+(-\d|$)/.test(rest) && !/[*?[]/.test(rest) && compareEvr(evr, rest) > 0;
}

function rpm({ args, host }: DnfContext, words: readonly string[]) {
  const root = args.installroot === '/' ? [] : ['--root', args.installroot];
  return host.exec(['rpm', ...root, '--nosignature', '--nodigest', '-q', ...words], { env: PLAIN_LOCALE }).then((ran) => found('rpm', ran));
}

/** All that is installed, or what is in some files. */
export async function readPackages(context: DnfContext, files?: readonly string[]): Promise<Rpm[]> {
  const ran = await rpm(context, ['--qf', FORMAT, ...(files ? ['-p', '--', ...files] : ['-a'])]);
  if (ran.rc !== 0) fail(`rpm could not read the packages: ${ran.stderr.trim()}`, { ...streamsOf(ran), results: [] });
  return linesOf(ran.stdout)
    .map((line) => line.split(' '))
    .filter(([name]) => name !== 'gpg-pubkey')
    .map(([name = '', evr = '', arch = '']) => ({ name, evr: evr.replace(/^0:/, ''), arch }));
}

/** Those specs that are installed, by name or as something provided. Two lookups in rpm's indexes, however many are asked. */
export async function readSatisfied(context: DnfContext, specs: readonly string[]): Promise<Set<string>> {
  if (specs.length === 0) return new Set();
  const answers = await Promise.all([[], ['--whatprovides']].map((how) => rpm(context, ['--qf', '+\\n', ...how, '--', ...specs])));
  const [named = '', provided = ''] = answers.map(({ stdout, stderr }) => stdout + stderr);
  // A database that cannot be read gives no `+`, and must not pass for one that has everything.
  const byName = (spec: string) => named.includes('+\n') && !named.includes(`package ${spec} is not installed`);
  const refusals = (spec: string) => [`no package provides ${spec}\n`, `file ${spec}:`, `file ${spec} is not owned`];
  const byProvision = (spec: string) => provided.includes('+\n') && !refusals(spec).some((refusal) => provided.includes(refusal));
  return new Set(specs.filter((spec) => byName(spec) || byProvision(spec)));
}
