/** A requirement that has a name, as against a path or URL. */
export interface Requirement {
  /** In the form that pip compares. */
  readonly name: string;
  /** Such as `>=1.0`. */
  readonly clauses: readonly string[];
  /** It has no extras, marker or URL. */
  readonly simple: boolean;
}

const RELEASE = /v?(?:(\d+)!)?(\d+(?:\.\d+)*)/;
const PRE_RELEASE = /(?:[-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?(\d*))?/;
const LATER_PARTS = /(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+.*)?/;
const VERSION = new RegExp(`^${RELEASE.source}${PRE_RELEASE.source}${LATER_PARTS.source}$`);
const EARLY_STAGES: Readonly<Record<string, number>> = { a: 0, b: 1 };

export function canonicalName(name: string): string {
  return name.replaceAll(/[-_.]+/g, '-').toLowerCase();
}

export function parseRequirement(text: string): Requirement | undefined {
  const [, name, extras, clauses = '', rest] =
    /^\s*([a-z\d][\w.-]*)\s*(\[[^\]]*\])?\s*\(?([<>=!~][^;@)]*)?\)?\s*([;@].*)?$/i.exec(text) ?? [];
  if (name === undefined || /\.(whl|zip|tar\.gz)$/.test(name)) return undefined;
  return { name: canonicalName(name), clauses: clauses.replaceAll(/\s/g, '').split(',').filter(Boolean), simple: !extras && !rest };
}

/** A list option is split at commas, which also stand inside `a>=1,<2` and `a[b,c]`. This puts those together again. */
export function rejoin(names: readonly string[]): string[] {
  return names
    .join(',')
    .split(/,(?!\s*[<>=!~])(?![^[]*\])/)
    .map((name) => name.trim())
    .filter(Boolean);
}

/** PEP 440's order, as numbers: the epoch, eight places of release, then pre-release, post-release and development. */
function rank(version: string): number[] | undefined {
  const [, epoch = 0, release, stage, pre, bare, post = bare, dev] = VERSION.exec(version.toLowerCase()) ?? [];
  if (release === undefined) return undefined;
  const places = release.split('.');
  const early = stage ? (EARLY_STAGES[stage.charAt(0)] ?? 2) : dev !== undefined && post === undefined ? -1 : 3;
  return [epoch, ...Array.from({ length: 8 }, (_, at) => places[at] ?? 0), early, pre ?? 0, post ?? -1, dev ?? Infinity].map(Number);
}

function meetsClause(version: string, clause: string): boolean {
  const [, relation = '', wanted = '', wildcard] = /^([<>=!~]+)(.*?)(\.\*)?$/.exec(clause) ?? [];
  const [ours, theirs] = [rank(version), rank(wanted)];
  if (relation === '===' || !ours || !theirs) return relation !== '!=' && version === wanted;
  const differsAt = ours.findIndex((number, at) => number !== theirs[at]);
  const order = differsAt < 0 ? 0 : Math.sign((ours[differsAt] ?? 0) - (theirs[differsAt] ?? 0));
  const places = /\d+(\.\d+)*/.exec(wanted.replace(/^\d+!/, ''))?.[0].split('.').length ?? 0;
  const shares = (count: number) => differsAt < 0 || differsAt > count;
  if (relation === '~=') return order >= 0 && shares(places - 1);
  const equal = wildcard ? shares(places) : order === 0 && (!wanted.includes('+') || version === wanted);
  if (relation === '==' || relation === '!=') return equal === (relation === '==');
  return relation.includes('<=>'.charAt(order + 1));
}

export function meets(version: string | undefined, { clauses }: Requirement): boolean {
  return version !== undefined && clauses.every((clause) => meetsClause(version, clause));
}
