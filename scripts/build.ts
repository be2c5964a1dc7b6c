// Bundles the commands, the library and the bundled plugins into dist/.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { eagerCatalog, findPlugins, lazyCatalog } from './catalog.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

const options: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.20',
  format: 'cjs',
  // jiti reads its own files at run time; the others are optional native add-ons.
  external: ['jiti', 'cpu-features', '*.node', 'fsevents'],
  // The package's ESM build; its Node build reads process.env for every token.
  alias: { yaml: join(root, 'node_modules/yaml/browser/index.js') },
  loader: { '.py': 'text' },
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__filename', 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
  legalComments: 'eof',
  logLevel: 'error',
};

async function bundleAll(): Promise<string> {
  const found = await findPlugins(root, options);
  writeFileSync(join(root, 'src/plugins/catalog.generated.js'), eagerCatalog(found));
  const catalog: Plugin = {
    name: 'catalog',
    setup: (bundler) => bundler.onLoad({ filter: /catalog\.generated\.js$/ }, () => ({ contents: lazyCatalog(found) })),
  };
  const { outputFiles } = await build({ ...options, entryPoints: ['src/cli/main.ts'], plugins: [catalog], minifyWhitespace: true, lineLimit: 200, write: false });
  // ASCII loads fastest. esbuild leaves other characters only in regular expressions and comments, where an escape means the same.
  return outputFiles[0]!.text.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

mkdirSync(dist, { recursive: true });
const code = await bundleAll();
const id = createHash('sha256').update(code).digest('hex').slice(0, 12);
writeFileSync(join(dist, 'tsible.cjs'), code);
await build({ ...options, entryPoints: ['src/cli/launch.ts'], outfile: join(dist, 'launch.cjs'), define: { ...options.define, BUILD_ID: `'${id}'` } });

const caches = readdirSync(dist).filter((name) => name.endsWith('.cache'));
for (const name of caches.filter((cache) => !cache.includes(id))) rmSync(join(dist, name));
if (!caches.some((cache) => cache.includes(`${id}-${process.version}`))) {
  const args = ['-i', 'localhost,', '-c', 'local', '--check', join(root, 'scripts/warm-up.yml')];
  spawnSync(process.execPath, [join(root, 'bin/tsible-playbook'), ...args], { cwd: dist, env: { PATH: process.env['PATH'], HOME: dist }, stdio: 'ignore' });
}
