import { TsibleError } from '../errors/errors.ts';
import type { Value } from '../values/value.ts';

// Each scheme turns a version into a list that sorts as the version does.

const piece = (text: string): Value => (/^\d+$/.test(text) ? BigInt(text) : text);
/** Numbers and words, made comparable with each other. */
const ranked = (texts: string[], numbersFirst: boolean): Value[] =>
  texts.map(piece).map((part) => [(typeof part === 'string') === numbersFirst, part]);

function parts(pattern: RegExp, version: string, scheme: string): (string | undefined)[] {
  const match = pattern.exec(version.replace(/\n$/, ''));
  if (!match) throw new TsibleError(`'${version}' is not a valid ${scheme} version.`);
  return match.slice(1);
}

function loose(version: string): Value[] {
  return version
    .split(/(\d+|[a-z]+)|\./)
    .filter(Boolean)
    .map(piece);
}

function strict(version: string): Value[] {
  const [major, minor, patch = '0', stage = 'final', number = '0'] = parts(/^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/, version, 'strict');
  return [major!, minor!, patch, stage, number].map(piece);
}

const NUMBER = String.raw`(0|[1-9]\d*)`;
const LABEL = String.raw`(?:0|[1-9]\d*|\d*[a-z-][\da-z-]*)`;
const SEMVER = new RegExp(
  String.raw`^${NUMBER}\.${NUMBER}\.${NUMBER}(?:-(${LABEL}(?:\.${LABEL})*))?(?:\+[\da-z-]+(?:\.[\da-z-]+)*)?$`,
  'i',
);

function semver(version: string): Value[] {
  const [major, minor, patch, prerelease] = parts(SEMVER, version, 'semantic');
  return [...[major!, minor!, patch!].map(piece), prerelease === undefined, ranked(prerelease?.split('.') ?? [], true)];
}

const PEP_440 = new RegExp(
  String.raw`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
    String.raw`(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$`,
);

function pep440(version: string): Value[] {
  const [epoch = '0', release, stage, number = '', barePost, post = barePost, dev, local] = parts(
    PEP_440,
    version.trim().toLowerCase(),
    'PEP 440',
  );
  const onlyDev = post === undefined && dev !== undefined;
  const rank = stage === undefined ? (onlyDev ? '' : 'z') : /^[ab]/.test(stage) ? stage[0]! : 'rc';
  const numbers = release!
    .replace(/(?:\.0+)+$/, '')
    .split('.')
    .map(piece);
  const suffixes = [BigInt(number), BigInt(post ?? -1), dev === undefined ? Infinity : BigInt(dev)];
  return [BigInt(epoch), numbers, rank, ...suffixes, ranked(local?.split(/[-_.]/) ?? [], false)];
}

const SCHEMES = { loose, strict, semver, semantic: semver, pep440 };

/** A key for `compare` and `sorted`. Loose keys with a word where the other has a number cannot be compared. */
export function versionKey(version: string, scheme: keyof typeof SCHEMES = 'loose'): Value[] {
  return SCHEMES[scheme](version);
}
