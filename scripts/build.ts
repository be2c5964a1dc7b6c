// Bundles the commands, the library and the bundled plugins into dist/.
//   tsx scripts/build.ts [--package]    --package adds the type declarations and the licences of what is bundled
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { eagerCatalog, findPlugins, lazyCatalog } from './catalog.ts';
import { emitDeclarations, licenceNotices } from './package-files.ts';
import { warmUp } from './warm-up.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

const ENTRIES = { index: './src/index.ts', sdk: './src/sdk/index.ts', testing: './src/testing/index.ts' };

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

/** See src/cli/launch.ts. */
const LIBRARIES = ['ssh2', 'undici', 'iconv-lite', 'tar', 'ajv'];

/** ssh2 loads Node's HTTP and TLS for its HTTP agents, which tsible does not use. */
const withoutHttpAgents: Plugin = {
  name: 'without-http-agents',
  setup: (bundler) => bundler.onLoad({ filter: /ssh2\/lib\/http-agents\.js$/ }, () => ({ contents: 'module.exports = {};' })),
};

async function bundle(name: string, contents: string, plugins: Plugin[] = []): Promise<{ name: string; code: string; metafile: Metafile }> {
  const { outputFiles, metafile } = await build({
    ...options,
    stdin: { contents, resolveDir: root },
    plugins,
    minifyWhitespace: true,
    lineLimit: 200,
    write: false,
    metafile: true,
  });
  // ASCII loads fastest. esbuild leaves other characters only in regular expressions and comments, where an escape means the same.
  const code = outputFiles[0]!.text.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // Wrapped as Node would wrap a module, which spares each run a copy of the text.
  return { name, code: `(function(exports,require,module,__filename,__dirname){${code}\n})`, metafile };
}

async function bundleMain(): ReturnType<typeof bundle> {
  const found = await findPlugins(root, options);
  writeFileSync(join(root, 'src/plugins/catalog.generated.js'), eagerCatalog(found));
  const setup: Plugin['setup'] = (bundler) => {
    bundler.onLoad({ filter: /catalog\.generated\.js$/ }, () => ({ contents: lazyCatalog(found) }));
    bundler.onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, () => ({ external: true }));
  };
  const entries = Object.entries(ENTRIES).map(([name, file]) => `${name}: () => require('${file}')`);
  const contents = `export { runCommand } from './src/cli/main.ts'; export const entries = { ${entries.join()} };`;
  return bundle('tsible', contents, [{ name: 'tsible', setup }]);
}

/** Each name is spelt out, since that is how Node finds the exports of CommonJS for `import`. */
function writeEntryPoints(): void {
  const { entries } = createRequire(import.meta.url)(join(dist, 'launch.cjs')) as typeof import('../src/cli/launch.ts');
  for (const [name, load] of Object.entries(entries)) {
    const lines = Object.keys(load()).map((key) => `exports.${key} = entry.${key};\n`);
    writeFileSync(join(dist, `${name}.cjs`), `const entry = require('./launch.cjs').entries.${name}();\n${lines.join('')}`);
  }
}

mkdirSync(dist, { recursive: true });
const bundles = await Promise.all([
  bundleMain(),
  ...LIBRARIES.map((name) => bundle(name, `module.exports = require('${name}');`, [withoutHttpAgents])),
]);
const id = bundles
  .reduce((hash, { code }) => hash.update(code), createHash('sha256'))
  .digest('hex')
  .slice(0, 12);
for (const { name, code } of bundles) writeFileSync(join(dist, `${name}.cjs`), code);
const define = { ...options.define, BUILD_ID: `'${id}'`, LIBRARIES: JSON.stringify(LIBRARIES) };
await build({ ...options, entryPoints: ['src/cli/launch.ts'], outfile: join(dist, 'launch.cjs'), define });
writeEntryPoints();
if (process.argv.includes('--package')) {
  writeFileSync(
    join(dist, 'THIRD-PARTY-LICENSES.txt'),
    licenceNotices(
      root,
      bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
    ),
  );
  emitDeclarations(root);
}

const caches = readdirSync(dist).filter((name) => name.endsWith('.cache'));
for (const name of caches.filter((cache) => !cache.includes(id))) rmSync(join(dist, name));
if (!caches.some((cache) => cache.includes(`${id}-${process.version}`))) await warmUp(root);
