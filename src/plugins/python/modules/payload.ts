import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { inspectPath } from '../../../config/paths.ts';
import { TsibleError } from '../../../errors/errors.ts';
import type { ForeignServices } from '../../foreign/call.ts';
import type { ModuleFile } from '../../foreign/module-file.ts';
import type { AnsibleCore } from '../ansible-core.ts';
import builder from './build-payload.py';
import { digest, recall, remember, stamp } from './disk-cache.ts';

/** A Python module with all that it imports from Ansible, roles and collections. */
export interface Payload {
  /** The name that Python imports it by. */
  readonly name: string;
  /** From ansible-core 2.19, the dialect of JSON that it speaks. */
  readonly profile: string | null;
  /** By path, deflated and in base64. */
  readonly files: Readonly<Record<string, string>>;
  /** What may be imported once for all calls. */
  readonly preload: readonly string[];
  /** The namespace and name of each collection that it mentions. */
  readonly collections: readonly (readonly [string, string])[];
  /** The `_ansible_*` arguments that this ansible-core knows, without the prefix. It refuses others. */
  readonly internalArguments: readonly string[];
  /** The interpreters to look for, best first. */
  readonly pythons: string[];
}

function qualifiedName({ path }: ModuleFile, name: string, core: AnsibleCore): string {
  const inCollection = /\/(ansible_collections\/\w+\/\w+\/plugins\/modules\/[^.]+)\.py$/.exec(path)?.[1];
  const packageName = path.startsWith(`${core.directory}/modules/`) ? 'ansible.modules' : 'ansible.legacy';
  return inCollection?.replaceAll('/', '.') ?? `${packageName}.${name.split('.').at(-1)}`;
}

function stampTree(path: string, seen = new Set<number>()): unknown {
  const found = inspectPath(path);
  if (!found?.isDirectory() || seen.has(found.ino)) return stamp(path);
  seen.add(found.ino);
  return readdirSync(path)
    .filter((name) => name !== '__pycache__')
    .map((name) => [name, stampTree(join(path, name), seen)]);
}

/** Covers every place that a library could come from, so that a new file which hides an old one is noticed too. */
function stampSources({ collections }: Payload, libraries: readonly string[], roots: readonly string[]): string {
  const folders = roots.flatMap((root) => collections.map((collection) => join(root, 'ansible_collections', ...collection)));
  const ofCollections = folders.flatMap((folder) => [join(folder, 'plugins/module_utils'), join(folder, 'meta/runtime.yml')]);
  return digest([...libraries, ...ofCollections].map((path) => stampTree(path)));
}

function build(core: AnsibleCore, request: object, env: NodeJS.ProcessEnv, cwd: string): Promise<Payload | { error: string }> {
  return new Promise((resolve) => {
    const child = execFile(core.python, ['-c', builder], { env, cwd, maxBuffer: Infinity }, (error, stdout, stderr) =>
      resolve(error ? { error: stderr.trim().split('\n').at(-1) || error.message } : (JSON.parse(stdout) as Payload)),
    );
    child.stdin?.on('error', () => {}).end(JSON.stringify(request));
  });
}

/** From the cache if none of its sources has changed, and otherwise from ansible-core. */
export async function payloadOf(file: ModuleFile, name: string, core: AnsibleCore, services: ForeignServices): Promise<Payload> {
  const { config } = services;
  const libraries = services.moduleUtilsPaths().filter((path) => inspectPath(path));
  const roots = services.collectionRoots();
  const text = file.content.toString('latin1').replace('#<<INCLUDE_ANSIBLE_MODULE_COMMON>>', 'from ansible.module_utils.basic import *');
  const request = { ...core, name, qualifiedName: qualifiedName(file, name, core), source: Buffer.from(text, 'latin1').toString('base64') };
  const key = [builder, core, file.path, name, libraries, roots];
  const searched = [...libraries, join(core.directory, 'module_utils')];
  const stampOf = (payload: Payload): string => digest(text) + stampSources(payload, searched, roots);
  const known = recall(config, key) as { payload: Payload; stamp: string } | undefined;
  if (known && known.stamp === stampOf(known.payload)) return known.payload;
  const paths = { ANSIBLE_MODULE_UTILS: libraries.join(delimiter), ANSIBLE_COLLECTIONS_PATH: roots.join(delimiter) };
  const env = { ...config.env, ...Object.fromEntries(Object.entries(paths).filter(([, value]) => value)) };
  const payload = await build(core, request, env, config.cwd);
  const help = `The module was read by ansible-core ${core.version}.`;
  if ('error' in payload) throw new TsibleError(payload.error, { origin: { file: file.path }, help });
  remember(config, key, { payload, stamp: stampOf(payload) });
  return payload;
}
