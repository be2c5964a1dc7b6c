import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { ROOT } from '../support/playbook.ts';

const PAGE = 2;

export const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** A .tar.gz of path -> text, or path -> the fields of a header such as `{ type: 'SymbolicLink', linkpath }`. */
export function tarball(entries) {
  const blocks = (Array.isArray(entries) ? entries : Object.entries(entries)).flatMap(([path, entry]) => {
    const { text = '', ...fields } = typeof entry === 'string' ? { text: entry } : entry;
    const body = Buffer.from(text);
    const header = new Header({ path, type: 'File', mode: 0o644, size: body.length, mtime: new Date(0), ...fields });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** Runs git commands in a folder. */
export function git(cwd, ...lines) {
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgSign=false', 'tag.gpgSign=false'].flatMap((one) => [
    '-c',
    one,
  ]);
  for (const line of lines) execFileSync('git', [...settings, ...line.split(' ')], { cwd, stdio: 'pipe' });
}

/** A built collection. `tampered` files are swapped in after the checksums are taken. */
export function collectionArchive(fullName, version, dependencies = {}, tampered = {}) {
  const [namespace, name] = fullName.split('.');
  const record = (path, text) => ({ name: path, ftype: 'file', chksum_type: 'sha256', chksum_sha256: sha256(text), format: 1 });
  const files = JSON.stringify({ files: [{ name: '.', ftype: 'dir' }, record('README.md', version)], format: 1 });
  const manifest = {
    collection_info: { namespace, name, version, dependencies },
    file_manifest_file: record('FILES.json', files),
    format: 1,
  };
  return tarball({ 'MANIFEST.json': JSON.stringify(manifest), 'FILES.json': files, 'README.md': version, ...tampered });
}

/**
 * A Galaxy on loopback, with two entries to a page.
 * `collections` is name -> version -> dependencies, `roles` is name -> version -> meta/main.yml, and `files` is path -> bytes.
 */
export async function startGalaxy({ collections = {}, roles = {}, files = {}, api = 'v3', token, downloads, wrongSum } = {}) {
  const requests = [];
  const paged = (url, items, key) => {
    const start = Number(url.searchParams.get(key) ?? 0);
    return [items.slice(start, start + PAGE), start + PAGE < items.length ? `${url.pathname}?${key}=${start + PAGE}` : null];
  };
  const routes = [
    [/^\/api\/?$/, () => ({ available_versions: { v1: 'v1/', [api]: `${api}/` } })],
    [
      /^\/api\/v1\/roles\/?$/,
      ({ searchParams }) => {
        const id = Object.keys(roles).indexOf(`${searchParams.get('owner__username')}.${searchParams.get('name')}`);
        return { results: id < 0 ? [] : [{ id, github_branch: 'main' }] };
      },
    ],
    [
      /^\/api\/v1\/roles\/(\d+)\/versions\/$/,
      (url, id) => {
        const all = Object.keys(Object.values(roles)[id]).map((name) => ({ name, download_url: `${origin}/roles/${id}/${name}` }));
        const [results, next_link] = paged(url, all, 'page');
        return { results, next_link };
      },
    ],
    [
      /^\/roles\/(\d+)\/(.+)$/,
      (url, id, version) => tarball({ 'repo-1/meta/main.yml': Object.values(roles)[id][version], 'repo-1/VERSION': version }),
    ],
    [
      /^\/api\/v[23]\/collections\/(\w+)\/(\w+)\/versions\/$/,
      (url, space, name) => {
        const versions = collections[`${space}.${name}`];
        const [page, next] = paged(
          url,
          Object.keys(versions ?? {}).map((version) => ({ version })),
          'offset',
        );
        return versions && (api === 'v3' ? { data: page, links: { next } } : { results: page, next: next && origin + next });
      },
    ],
    [
      /^\/api\/v[23]\/collections\/(\w+)\/(\w+)\/versions\/(.+)\/$/,
      (url, space, name, version) => {
        const dependencies = collections[`${space}.${name}`][version];
        const sum = sha256(wrongSum ? '' : collectionArchive(`${space}.${name}`, version, dependencies));
        return {
          namespace: { name: space },
          collection: { name },
          version,
          href: url.pathname,
          download_url: `${downloads ?? origin}/download/${space}.${name}/${version}`,
          artifact: { sha256: sum },
          metadata: { dependencies },
        };
      },
    ],
    [/^\/download\/(.+)\/(.+)$/, (url, name, version) => collectionArchive(name, version, collections[name][version])],
    [/^\/files\/(.+)$/, (url, name) => files[name]],
  ];
  const server = createServer(({ url: path, headers }, response) => {
    const url = new URL(path, origin);
    requests.push({ path, authorization: headers.authorization });
    if (token && headers.authorization !== `Token ${token}`) return response.writeHead(401).end();
    const [pattern, answer] = routes.find(([route]) => route.test(url.pathname)) ?? [];
    const body = answer?.(url, ...pattern.exec(url.pathname).slice(1));
    response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { url: origin, requests };
}

/** Runs `tsible-galaxy` at home in a folder. It must not block, as the server is in this process. */
export function galaxy(cwd, args, server) {
  const env = { PATH: process.env.PATH, HOME: cwd, ANSIBLE_GALAXY_SERVER: server?.url ?? 'http://127.0.0.1:1' };
  const argv = [join(ROOT, 'bin/tsible-galaxy'), ...(typeof args === 'string' ? args.split(' ') : args)];
  return new Promise((resolve) => {
    execFile(process.execPath, argv, { cwd, env }, (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }));
  });
}
