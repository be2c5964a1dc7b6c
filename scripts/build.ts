// Bundles the commands, the library and the bundled plugins into dist/.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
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
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__filename', 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
  legalComments: 'eof',
  logLevel: 'error',
};

mkdirSync(dist, { recursive: true });
try {
  const found = await findPlugins(root, options);
  writeFileSync(join(root, 'src/plugins/catalog.generated.js'), eagerCatalog(found));
  const catalog: Plugin = {
    name: 'catalog',
    setup: (bundler) => bundler.onLoad({ filter: /catalog\.generated\.js$/ }, () => ({ contents: lazyCatalog(found) })),
  };
  await build({ ...options, entryPoints: ['src/cli/main.ts'], outfile: join(dist, 'tsible.cjs'), plugins: [catalog] });
} finally {
  rmSync(join(dist, `scan-${process.pid}.cjs`), { force: true });
}
