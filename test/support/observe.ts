// Runs a small project and reduces what happened to data, in the form that fixtures/playbooks records.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT } from './playbook.ts';

const BANNER = /^(PLAY|TASK|RUNNING HANDLER|NO MORE HOSTS LEFT)(?: \[(.*)\])? \*{3,}$/;
const RESULT = /^(ok|changed|skipping|failed|fatal): \[(.+?)\](?::? (FAILED|UNREACHABLE)!)?(?:(?: =>)? \(item=(.*?)\))?(?: => (\{.*))? *$/s;

/** The results in one entry of the output. An entry is a line, with the indented JSON or the diff hunk that follows it. */
function resultsIn(entry) {
  const [, word, host, fatal, item, json] = RESULT.exec(entry) ?? [];
  if (word) {
    const status = fatal?.toLowerCase() ?? word;
    return [{ host, status, item, value: json && ['ok', 'changed'].includes(status) ? JSON.parse(json) : undefined }];
  }
  const [, file, hosts, label] = /^included: (.+?) for (.+?)(?: => \(item=(.*)\))?$/.exec(entry) ?? [];
  if (file) return hosts.split(', ').map((name) => ({ host: name, status: 'included', item: label, value: file }));
  const [, retrying, left] = /^FAILED - RETRYING: \[(.+?)\]: .*\((\d+) retries left\)/.exec(entry) ?? [];
  if (retrying) return [{ host: retrying, status: 'retrying', value: Number(left) }];
  const note = /^(?:\.\.\.|skipping: )(ignoring|no hosts matched)$/.exec(entry)?.[1];
  return note ? [{ status: note }] : [];
}

function parseRun(output) {
  const [trace, recap] = [[], {}];
  const diff = [];
  for (const entry of output.match(/^@@ .*(\n[-+ \\].*)*|^.* => \{\n[^]*?^\}|^.+/gm) ?? []) {
    const [, banner, name] = BANNER.exec(entry) ?? [];
    const [, host, counts] = /^(\S+) +: (ok=\d+ .*)/.exec(entry) ?? [];
    if (banner) trace.push({ banner, name, results: [] });
    else if (host) recap[host] = counts.trim().replace(/ +/g, ' ');
    else if (entry.startsWith('@@ ')) diff.push(...entry.split('\n'));
    else for (const result of resultsIn(entry)) trace.at(-1).results.push(diff.length > 0 ? { ...result, diff: diff.splice(0) } : result);
  }
  const order = (result) => result.host?.split(' ')[0] ?? '~';
  for (const { results } of trace) results.sort((a, b) => (order(a) < order(b) ? -1 : Number(order(a) > order(b))));
  return { trace, recap };
}

function parseListing(output) {
  const sorted = output.replace(/(?<=hosts \(\d+\):\n)( {6}.*\n)+/g, (hosts) => hosts.split(/^/m).toSorted().join(''));
  return { listing: sorted.split('\n').filter(Boolean) };
}

function filesIn(folder, clean, prefix = '') {
  return readdirSync(join(folder, prefix)).flatMap((name) => {
    const [key, path] = [clean(prefix + name), join(folder, prefix, name)];
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8).padStart(4, '0');
    if (stats.isSymbolicLink()) return [[key, { link: clean(readlinkSync(path)) }]];
    if (stats.isDirectory()) return [[`${key}/`, { mode }], ...filesIn(folder, clean, `${prefix}${name}/`)];
    const bytes = readFileSync(path);
    return [
      [
        key,
        Buffer.from(bytes.toString()).equals(bytes) ? { mode, text: clean(bytes.toString()) } : { mode, base64: bytes.toString('base64') },
      ],
    ];
  });
}

export async function observe({ files, args }) {
  process.umask(0o022);
  const [folder, home] = [folderWith(files), folderWith()];
  mkdirSync(join(folder, 'out'), { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, PWD: folder, TZ: 'UTC', LC_ALL: 'C.UTF-8' };
  const child = spawn(process.execPath, [join(ROOT, 'bin/tsible-playbook'), ...args], {
    cwd: folder,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: 60_000,
  });
  const [chunks, [exit]] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  const clean = (text) => text.replaceAll(folder, () => '$CASE').replace(/\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~/g, '.BACKUP~');
  const output = clean(Buffer.concat(chunks).toString());
  const parsed = args.some((arg) => arg.startsWith('--list-')) ? parseListing(output) : parseRun(output);
  return JSON.parse(JSON.stringify({ exit, ...parsed, out: Object.fromEntries(filesIn(join(folder, 'out'), clean)) }));
}
