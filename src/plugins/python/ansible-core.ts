import { spawnSync } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { inspectPath } from '../../config/paths.ts';
import { OptionsError } from '../../errors/errors.ts';
import { recall, remember, stamp } from './modules/disk-cache.ts';

/** The user's own installation of Ansible. */
export interface AnsibleCore {
  readonly python: string;
  /** The `ansible` package. */
  readonly directory: string;
  readonly version: string;
  /** What `python` needs on its path to import it. */
  readonly sysPath: string[];
}

export const missingCoreHelp =
  "Install ansible-core 2.14 or later on this machine ('pipx install ansible-core', or your system's package) and have its " +
  'ansible-playbook on PATH, or name that program with ansible_core under [tsible] in ansible.cfg or with TSIBLE_ANSIBLE_CORE.';

/** A command that starts Python, and a folder to put first on its path. */
interface Candidate {
  readonly command: readonly string[];
  readonly library?: string;
}

const PROBE = `import sys
sys.path[:] = sys.argv[1:] + [p for p in sys.path if p]
import json, os, ansible.release as r
print(json.dumps(dict(python=sys.executable, directory=os.path.dirname(r.__file__), version=r.__version__, sysPath=sys.path)))`;
const LONGEST_LAUNCHER = 2 ** 16;
const PROBE_MS = 20_000;

function onPath({ env }: Config, name: string): string[] {
  const folders = (env['PATH'] ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).filter((path) => inspectPath(path)?.isFile());
}

/**
 * The Python behind an `ansible-playbook`. The launcher is read and never run, since it may well be tsible under that name:
 * a link to tsible, or a shell script that calls it, names no Python.
 */
function behindLauncher(path: string, depth = 0): Candidate[] {
  const found = inspectPath(path);
  if (!found?.isFile() || found.size > LONGEST_LAUNCHER || depth > 2) return [];
  const text = readFileSync(path, 'utf8');
  const command = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/) ?? [];
  if (command.some((word) => /^(python|pypy|platform-python)/.test(basename(word)))) {
    const checkout = /^(.*)\/(?:bin|lib\/ansible\/cli)$/.exec(dirname(realpathSync(path)))?.[1];
    const isCheckout = checkout !== undefined && inspectPath(join(checkout, 'lib/ansible/release.py'));
    return [{ command, library: isCheckout ? join(checkout, 'lib') : undefined }];
  }
  // pip writes this form where the path is too long for a first line, or has a space.
  const quoted = /^'''exec' (?:"([^"]+)"|'([^']+)'|(\S+))/m.exec(text);
  if (quoted) return [{ command: [quoted[1] ?? quoted[2] ?? quoted[3]!] }];
  const wrapped = /^[^#\n]*?[\s"'](\/[^\s"']+\/\.?ansible-playbook[\w-]*)/m.exec(text)?.[1];
  return wrapped ? behindLauncher(wrapped, depth + 1) : [];
}

const pythonsOnPath = (config: Config, library?: string): Candidate[] =>
  onPath(config, 'python3').map((python) => ({ command: [python], library }));

/** The setting may name a launcher, a Python, a virtual environment, a checkout, or the package or its parent. */
function fromSetting(config: Config, path: string): Candidate[] {
  if (!inspectPath(path)?.isDirectory()) return /python|pypy/.test(basename(path)) ? [{ command: [path] }] : behindLauncher(path);
  const libraries = [dirname(path), path, join(path, 'lib')].filter((folder) => inspectPath(join(folder, 'ansible/release.py')));
  return [
    ...['bin/ansible-playbook', 'ansible-playbook'].flatMap((name) => behindLauncher(join(path, name))),
    ...libraries.flatMap((library) => [
      ...behindLauncher(join(library, '../../../bin/ansible-playbook')).map(({ command }) => ({ command, library })),
      ...pythonsOnPath(config, library),
    ]),
  ];
}

const stampOf = ({ python, directory, sysPath }: AnsibleCore): string =>
  [python, join(directory, 'release.py'), ...sysPath].map(stamp).join();

function probe(config: Config, { command, library }: Candidate): AnsibleCore | undefined {
  const { env } = config;
  const key = [PROBE, command, library, ...['PATH', 'PYTHONPATH', 'PYTHONHOME', 'PYENV_VERSION'].map((name) => env[name])];
  const known = recall(config, key) as { core: AnsibleCore; stamp: string } | undefined;
  if (known && known.stamp === stampOf(known.core)) return known.core;
  const words = [...command.slice(1), '-c', PROBE, ...(library ? [library] : [])];
  const { status, stdout } = spawnSync(command[0]!, words, { env, cwd: config.cwd, encoding: 'utf8', timeout: PROBE_MS });
  if (status !== 0) return undefined;
  const core = JSON.parse(stdout.trimEnd().split('\n').at(-1)!) as AnsibleCore;
  remember(config, key, { core, stamp: stampOf(core) });
  return core;
}

function launchers(config: Config): Candidate[] {
  const setting = config.get('ANSIBLE_CORE');
  return setting ? fromSetting(config, setting) : onPath(config, 'ansible-playbook').flatMap((path) => behindLauncher(path));
}

/** The Python that Ansible itself would run on, where that can be told without starting one. */
export function launcherPython(config: Config): string | undefined {
  const program = launchers(config)[0]?.command[0];
  return program && basename(program) !== 'env' ? program : undefined;
}

export function findAnsibleCore(config: Config): AnsibleCore | undefined {
  const setting = config.get('ANSIBLE_CORE');
  for (const candidate of [...launchers(config), ...(setting ? [] : pythonsOnPath(config))]) {
    const core = probe(config, candidate);
    if (core) return core;
  }
  if (!setting) return undefined;
  throw new OptionsError(`The ansible_core setting names ${setting}, where there is no ansible-core.`, { help: missingCoreHelp });
}
