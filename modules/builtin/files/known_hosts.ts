import { createHmac, randomBytes } from 'node:crypto';
import { change, defineModule, describeFile, fail, fnmatch, linesOf, replaceFile, unchanged } from 'tsible/sdk';

interface Entry {
  readonly marker: string | undefined;
  readonly hosts: string;
  readonly type: string;
  readonly key: string;
}

function parseEntry(line: string): Entry | undefined {
  const [, marker, hosts, type, key] = /^\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
  return key === undefined ? undefined : { marker, hosts: hosts!, type: type!, key };
}

function hashName(name: string, salt: Buffer): string {
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

/** Whether ssh would use the entry for this name. Brackets, as in `[host]:2222`, are plain text in its patterns. */
function covers(entry: Entry | undefined, name: string): entry is Entry {
  if (!entry) return false;
  if (entry.hosts.startsWith('|1|')) return entry.hosts === hashName(name, Buffer.from(entry.hosts.split('|')[2]!, 'base64'));
  const matching = entry.hosts
    .toLowerCase()
    .split(',')
    .filter((pattern) => fnmatch(name, pattern.replace(/^!/, '').replaceAll('[', '[[]')));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

function isSame(entry: Entry, wanted: Entry): boolean {
  const bothHashed = !entry.marker && entry.hosts.startsWith('|1|') && wanted.hosts.startsWith('|1|');
  const sameKey = entry.marker === wanted.marker && entry.type === wanted.type && entry.key === wanted.key;
  return sameKey && (bothHashed || entry.hosts === wanted.hosts);
}

/** The text with the key put in or taken out. A host has one plain key of each type, but any number of marked ones. */
function editKeys(text: string, name: string, key: string | undefined, present: boolean): string {
  const lines = linesOf(text);
  const entries = lines.map(parseEntry);
  if (!key) return lines.filter((_, index) => !covers(entries[index], name) || entries[index].marker).join('');
  if (name.includes(',')) {
    fail('Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.');
  }
  const given = linesOf(key)
    .map(parseEntry)
    .filter((entry) => entry !== undefined);
  if (!given.some((entry) => covers(entry, name))) fail('Host parameter does not match hashed host field in supplied key', { rc: 1 });

  const wanted = given[0]!;
  const at = entries.findIndex((entry) => covers(entry, name) && (isSame(entry, wanted) || (!entry.marker && entry.type === wanted.type)));
  if (present && at >= 0 && isSame(entries[at]!, wanted)) return text;
  const kept = lines.filter((_, index) => index !== at).join('');
  return present ? kept.replace(/[^\n]$/, '$&\n') + key.replace(/\n?$/, '\n') : kept;
}

export default defineModule({
  name: 'known_hosts',
  summary: "Keep a host's key in, or out of, an SSH known_hosts file.",
  options: {
    name: { type: 'string', aliases: ['host'], description: 'The host, as `name` or `[name]:port`.' },
    key: { type: 'string', description: "The line for the file, starting with the host's name. Without it, `absent` removes every key." },
    path: { type: 'string', format: 'path', default: '~/.ssh/known_hosts', description: 'The file. Its folder must exist.' },
    hash_host: { type: 'boolean', default: false, description: "Write the host's name as a hash." },
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the key should be there.' },
  },
  required: ['name'],
  examples: "- known_hosts:\n    name: git.example.com\n    key: \"{{ lookup('file', 'git.example.com.pub') }}\"",

  async plan({ args, host }) {
    const { path, state, hash_host } = args;
    const name = args.name.toLowerCase();
    if (!args.key && state === 'present') fail('No key specified when adding a host');
    const key = hash_host ? args.key?.trim().replace(/^(@\S+\s+)?\S+/, `$1${hashName(name, randomBytes(20))}`) : args.key;
    const [current, before = ''] = await Promise.all([host.stat(path, { follow: true }), host.readText(path)]);
    const after = editKeys(before, name, key, state === 'present');
    const diff = { before_header: current ? path : '/dev/null', after_header: path, before, after };
    const result = { name: args.name, key: args.key ?? null, path, hash_host, state, diff, ...describeFile(current) };
    if (after === before) return unchanged(result);
    return change({ diff, result, apply: async () => describeFile((await replaceFile(host, { path, content: after, current })).stat) });
  },
});
