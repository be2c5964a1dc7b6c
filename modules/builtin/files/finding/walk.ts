import type { FileStat, Host, ListOptions } from 'tsible/sdk';

export interface Found {
  readonly stat: FileStat;
  readonly name: string;
  /** 1 for what the folder itself holds. */
  readonly depth: number;
}

interface Walk extends Pick<ListOptions, 'onUnreadable'> {
  readonly depth: number;
  /** Go into folders that links lead to. The links themselves are still described as links. */
  readonly follow: boolean;
}

/** Folder by folder from the top, and within one, files before folders, as Python's `os.walk` has it. */
function inWalkOrder(found: Found[]): Found[] {
  const key = ({ stat: { path, type }, name }: Found): string =>
    `${path.slice(0, -name.length).replaceAll('/', '\x01')}\0${type === 'directory' ? 1 : 0}${name}`;
  return found
    .map((entry) => [key(entry), entry] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, entry]) => entry);
}

/** Names what a folder holds, and adds what lies behind its links. */
async function collect(host: Host, folder: string, stats: FileStat[], walk: Walk, level: number, above: string[]): Promise<Found[]> {
  const found = stats.map((stat) => {
    const steps = stat.path.slice(folder.length).replace(/^\//, '').split('/');
    return { stat, name: steps.at(-1)!, depth: level + steps.length };
  });
  if (!walk.follow) return found;
  const links = found.filter(({ stat, depth }) => stat.type === 'link' && depth < walk.depth);
  const further = await Promise.all(
    links.map(async ({ stat, depth }) => {
      const target = await host.stat(stat.path, { follow: true });
      // A link that has already been passed on the way here would lead round for ever.
      const link = `${stat.device}:${stat.inode}`;
      if (target?.type !== 'directory' || above.includes(link)) return [];
      const inside = await host.list(stat.path, { depth: walk.depth - depth, onUnreadable: walk.onUnreadable });
      return collect(host, stat.path, inside ?? [], walk, depth, [...above, link]);
    }),
  );
  return [...found, ...further.flat()];
}

/** What lies below each folder; nothing if it is no folder. */
export async function walkFolders(host: Host, folders: readonly string[], walk: Walk): Promise<(Found[] | undefined)[]> {
  const listings = await host.listAll(folders, { depth: walk.depth, onUnreadable: walk.onUnreadable });
  return Promise.all(listings.map(async (stats, index) => stats && inWalkOrder(await collect(host, folders[index]!, stats, walk, 0, []))));
}
