import { type ChecksumAlgorithm, fail } from 'tsible/sdk';

export interface Checksum {
  readonly algorithm: ChecksumAlgorithm;
  readonly digest: string;
}

const ALGORITHMS: readonly ChecksumAlgorithm[] = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'];

/** Finds a file's digest in the output of `sha256sum` or of BSD's `sha256`, or takes a lone word for it. */
export function digestIn(listing: string, filename: string): string | undefined {
  if (/^\S+$/.test(listing.trim())) return listing.trim();
  for (const line of listing.split('\n').map((text) => text.trim())) {
    const match = /^\w+ ?\((?<path>.+)\) ?= (?<digest>\w+)$/.exec(line) ?? /^(?<digest>\w+)\s+\*?(?<path>.+)$/.exec(line);
    const path = match?.groups?.path;
    if (path === filename || path?.replace(/^[./]+/, '') === filename) return match?.groups?.digest;
  }
  return undefined;
}

/** Reads `algorithm:digest` or `algorithm:URL`. */
export async function resolveChecksum(
  given: string,
  filename: string,
  read: (url: string) => Promise<string>,
  result: object,
): Promise<Checksum> {
  const [, name, rest = ''] =
    /^([^:]*):(.*)$/s.exec(given) ?? fail('The checksum parameter has to be in format <algorithm>:<checksum>', result);
  const algorithm = ALGORITHMS.find((known) => known === name);
  if (!algorithm) fail(`Could not hash with algorithm '${name}'. Available algorithms: ${ALGORITHMS.join(', ')}`, result);
  const written = /^(https?|ftp|file):/.test(rest) ? digestIn(await read(rest), filename) : rest;
  if (written === undefined) fail(`Unable to find a checksum for file '${filename}' in '${rest}'`);
  const digest = written.replaceAll(/\W+/g, '').toLowerCase();
  return /^[\da-f]+$/.test(digest) ? { algorithm, digest } : fail('The checksum format is invalid', result);
}
