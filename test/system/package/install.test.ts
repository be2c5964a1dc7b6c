import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { suite, test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT } from '../../support/playbook.ts';
import { filesIn } from '../../support/tutorial.ts';

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const newestNode = process.env.TSIBLE_NEWEST_NODE;
// Under `npm run`, the environment would lead a second npm back to this checkout.
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_(registry|cache)$)|ANSIBLE_|TSIBLE_)/.test(name)),
);
const PATH = [dirname(process.execPath), ...process.env.PATH.split(':').filter((folder) => !folder.includes('node_modules'))].join(':');

function run(cwd, [program, ...args], env = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env: { ...inherited, PATH, ...env },
    encoding: 'utf8',
    input: '',
  });
  assert.is(status, 0, `${program} ${args.join(' ')}\n${error ?? stdout + stderr}`);
  return stdout;
}

/** The files of this checkout as a repository of their own, so that packing leaves the build in use by other tests alone. */
function repository() {
  const folder = folderWith();
  const files = run(ROOT, ['git', '-c', 'safe.directory=*', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files)
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file), { verbatimSymlinks: true });
  const git = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Test'],
  ])
    run(folder, [...git, ...args]);
  return folder;
}

function install(source) {
  const folder = folderWith({ 'package.json': '{"type": "module"}' });
  run(folder, ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source]);
  return folder;
}

const source = repository();

function installTarball() {
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  const destination = folderWith();
  run(source, ['npm', 'pack', '--pack-destination', destination]);
  return install(join(destination, `tsible-${manifest.version}.tgz`));
}

const installs = { 'a git URL': install(`git+file://${source}`), 'the tarball': installTarball() };
const project = installs['the tarball'];
const SITE = '- hosts: localhost\n  gather_facts: false\n  tasks:\n    - hello: { path: greeting }\n';

function checkUse(label, folder, node) {
  const env = { HOME: folderWith(), PATH: `${folder}/node_modules/.bin:${dirname(node)}:${PATH}` };
  const checks = suite(label);

  checks('the example playbook runs', () => {
    const cwd = folderWith();
    cpSync(join(folder, 'node_modules/tsible/playbooks'), cwd, { recursive: true });
    assert.match(run(cwd, ['tsible-playbook', 'scaleup.yml', '-i', 'inventory'], env), /changed=[1-9]\d* +unreachable=0 +failed=0/);
  });

  checks('a new module runs in a playbook with no node_modules, and passes its test', () => {
    const cwd = folderWith({ 'site.yml': SITE });
    run(cwd, ['tsible-doc', '--new-module', 'hello'], env);
    run(cwd, ['tsible-playbook', 'site.yml'], env);
    assert.is(readFileSync(join(cwd, 'greeting'), 'utf8'), 'Hello\n');
    cpSync(join(cwd, 'library'), join(folder, 'library'), { recursive: true });
    assert.match(run(folder, ['node', '--test', '--test-reporter=tap', 'library/hello.test.mjs'], env), '# pass 2\n');
  });

  checks('the library works with require', () => {
    const script = "require('tsible').renderTemplate('{{ 6 * 7 }}').then((value) => console.log(`${value} ${process.version}`))";
    assert.is(run(folder, ['node', '--input-type=commonjs', '-e', script], env), `42 ${run(folder, [node, '--version'])}`);
  });

  checks.run();
}

for (const [label, folder] of Object.entries(installs)) {
  checkUse(`From ${label}`, folder, process.execPath);

  test(`a consumer, the tutorial and the new module have the right types, from ${label}`, () => {
    const compilerOptions = { strict: true, module: 'nodenext', target: 'es2023', noEmit: true, skipLibCheck: false };
    cpSync(folderWith({ ...filesIn('plugins.md'), 'tsconfig.json': JSON.stringify({ compilerOptions }) }), folder, { recursive: true });
    cpSync(join(ROOT, 'fixtures/package/consumer.ts'), join(folder, 'consumer.ts'));
    run(folder, [join(ROOT, 'node_modules/.bin/tsc')]);
  });
}

(newestNode ? checkUse : (label) => test.skip(label, () => {}))('On the newest long-term Node (TSIBLE_NEWEST_NODE)', project, newestNode);

test("every command has --help and --version, under Ansible's name too", () => {
  const links = folderWith();
  for (const name of Object.keys(manifest.bin)) {
    const link = join(links, name.replace('tsible', 'ansible'));
    symlinkSync(join(project, 'node_modules/.bin', name), link);
    assert.match(run(links, [link, '--help']), /^Usage: /);
    assert.match(run(links, [link, '--version']), `(tsible ${manifest.version})`);
  }
  assert.match(run(links, ['./ansible', 'localhost', '-a', 'echo linked'], { HOME: links }), 'linked');
});

test('the licences of bundled libraries are kept, and the lock file names no registry', () => {
  const notices = readFileSync(join(project, 'node_modules/tsible/dist/THIRD-PARTY-LICENSES.txt'), 'utf8');
  for (const name of ['ajv', 'chalk', 'nunjucks', 'p-limit', 'ssh2', 'yaml']) assert.match(notices, new RegExp(`^${name} \\d.*\n\n.`, 'm'));
  assert.not.match(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'), '"resolved"');
});

test('installing the tarball runs no script', () => {
  assert.not.match(readFileSync(join(project, 'package-lock.json'), 'utf8'), 'hasInstallScript');
});

test('zsh completes flags and actions', () => {
  const script = `zmodload zsh/zpty; zpty shell zsh -f -i
    zpty -w shell "fpath+=($1); autoload compinit; compinit -u -D; tsible-playbook tsible-galaxy() { echo GOT:\\$*:END }"
    for typed in $'tsible-playbook -C --syntax\\t' $'tsible-galaxy coll\\tinst\\t--upg\\t'; do
      zpty -w shell $typed; zpty -r shell said '*GOT:[-a-z]*:END*'; print -r -- $said
    done`;
  const said = run(project, ['timeout', '60', 'zsh', '-fc', script, 'zsh', join(project, 'node_modules/tsible/completions')], {
    TERM: 'dumb',
  });
  assert.match(said, 'GOT:-C --syntax-check:END');
  assert.match(said, 'GOT:collection install --upgrade:END');
});

test.run();
