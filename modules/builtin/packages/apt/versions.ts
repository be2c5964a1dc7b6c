function weight(character: string | undefined): number {
  if (character === undefined) return 0;
  if (character === '~') return -1;
  return character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}

function compareWords(left = '', right = ''): number {
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const order = weight(left[at]) - weight(right[at]);
    if (order !== 0) return order;
  }
  return 0;
}

function compareParts(left: string, right: string): number {
  const [ours, theirs] = [left.split(/(\d+)/), right.split(/(\d+)/)];
  for (let at = 0; at < Math.max(ours.length, theirs.length); at++) {
    const order = at % 2 === 0 ? compareWords(ours[at], theirs[at]) : Number(BigInt(ours[at] ?? 0) - BigInt(theirs[at] ?? 0));
    if (order !== 0) return order;
  }
  return 0;
}

function partsOf(version: string): [epoch: string, upstream: string, revision: string] {
  const [, epoch = '0', upstream = '', revision = '0'] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(version) ?? [];
  return [epoch, upstream, revision];
}

/** The order of Debian Policy 5.6.12: -1, 0 or 1. */
export function compareVersions(left: string, right: string): number {
  const [ours, theirs] = [partsOf(left), partsOf(right)];
  return Math.sign(compareParts(ours[0], theirs[0]) || compareParts(ours[1], theirs[1]) || compareParts(ours[2], theirs[2]));
}
