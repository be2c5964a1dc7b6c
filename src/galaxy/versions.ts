import semver from 'semver';
import { TsibleError } from '../errors/errors.ts';

const COMPARISON = /^(==|!=|>=|<=|>|<|=)?\s*(v?\d[\w.+-]*)$/;

function parse(version: string): semver.SemVer | null {
  return semver.parse(version, { loose: true }) ?? semver.coerce(version);
}

/** Orders versions, oldest first. What is no version at all comes before any. */
export function compareVersions(a: string, b: string): number {
  const [first, second] = [parse(a), parse(b)];
  const order = first && second ? first.compare(second) : Number(Boolean(first)) - Number(Boolean(second));
  return order || (first && second && semver.valid(a) ? 0 : a.localeCompare(b, 'en', { numeric: true }));
}

function clauses(range: string): { operator: string; bound: string }[] {
  return range
    .split(',')
    .map((clause) => clause.trim())
    .filter((clause) => clause !== '*' && clause !== '')
    .map((clause) => {
      const [, operator = '==', bound] = COMPARISON.exec(clause) ?? [];
      if (bound === undefined)
        throw new TsibleError(`'${range}' is not a version range.`, { help: "Write one like '>=1.2.0,<2.0.0,!=1.4.1'." });
      return { operator, bound };
    });
}

/** Whether a version meets every comparison in a range. An unknown version, `*`, meets any. */
export function satisfies(version: string, range: string): boolean {
  return clauses(range).every(({ operator, bound }) => {
    if (version === '*') return true;
    const [actual, limit] = [parse(version), parse(bound)];
    return actual !== null && limit !== null && semver.cmp(actual, operator as semver.Operator, limit);
  });
}

export function isPrerelease(version: string): boolean {
  return (parse(version)?.prerelease.length ?? 0) > 0;
}

/** Whether a range asks for this very version. */
export function pins(range: string, version: string): boolean {
  return clauses(range).some(({ operator, bound }) => /^==?$/.test(operator) && bound === version);
}
