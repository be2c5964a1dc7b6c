import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { TsibleError } from '../../errors/errors.ts';
import { formatJson, parseJson } from '../../values/json.ts';
import { fromPlain } from '../../values/plain.ts';
import { fnmatch } from '../../values/regex.ts';
import { str } from '../../values/text.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import { listAt, mapAt, readYaml, textAt } from '../records.ts';
import { place, readTree, type Tree } from '../tree.ts';
import { checkedCollectionName } from './requirement.ts';

export interface Description {
  readonly name: string;
  /** `*` if it states none. */
  readonly version: string;
  /** Names or addresses, each with a range. */
  readonly dependencies: ReadonlyMap<string, string>;
}

const [MANIFEST, FILES, SOURCE] = ['MANIFEST.json', 'FILES.json', 'galaxy.yml'];
const NEVER_BUILT = [SOURCE, MANIFEST, FILES, '*.pyc', '*.retry', 'tests/output'];
const TOOL_FOLDERS = new Set(['.git', '.hg', '.svn', '.bzr', 'CVS', '.tox', '__pycache__']);
const INFO_LISTS = ['authors', 'tags', 'license'];
const INFO_TEXTS = [
  'namespace',
  'name',
  'version',
  'readme',
  'description',
  'license_file',
  'repository',
  'documentation',
  'homepage',
  'issues',
];

function sha256(file: string): string {
  return createHash('sha256').update(readFileSync(file)).digest('hex');
}

function readJson(folder: string, name: string): Value {
  if (!existsSync(join(folder, name))) throw new TsibleError(`The collection has no ${name}.`);
  return parseJson(readFileSync(join(folder, name), 'utf8'));
}

export function dependenciesIn(info: Value | undefined): Map<string, string> {
  return new Map(Array.from(mapAt(info, 'dependencies'), ([name, range]) => [str(name), str(range ?? '*')]));
}

export function holdsCollection(folder: string): boolean {
  return [MANIFEST, SOURCE].some((file) => existsSync(join(folder, file)));
}

/** What a built collection, or the source of one, says about itself. */
export function describe(folder: string): Description {
  const isSource = !existsSync(join(folder, MANIFEST)) && existsSync(join(folder, SOURCE));
  const info = isSource ? readYaml(join(folder, SOURCE)) : mapAt(readJson(folder, MANIFEST), 'collection_info');
  const name = checkedCollectionName(`${textAt(info, 'namespace') ?? ''}.${textAt(info, 'name') ?? ''}`);
  return { name, version: textAt(info, 'version') ?? '*', dependencies: dependenciesIn(info) };
}

/** Installs the files that a built collection lists, once each has matched its checksum. */
export function placeBuilt(tree: Tree, destination: string): void {
  const files = new Set(tree.files);
  const check = (name: string, record: Value) => {
    if (tree.links.has(name)) return;
    if (!files.has(name)) throw new TsibleError(`The collection lists the file '${name}', but does not hold it.`);
    if (sha256(join(tree.root, name)) !== textAt(record, 'chksum_sha256')) throw new TsibleError(`Checksum mismatch for '${name}'.`);
  };
  check(FILES, mapAt(readJson(tree.root, MANIFEST), 'file_manifest_file'));
  const listed = new Set([MANIFEST, FILES]);
  for (const record of listAt(readJson(tree.root, FILES), 'files')) {
    const name = posix.normalize(textAt(record, 'name') ?? '');
    if (textAt(record, 'ftype') === 'file') check(name, record);
    listed.add(name);
  }
  const links = new Map([...tree.links].filter(([path]) => listed.has(path)));
  place({ ...tree, files: tree.files.filter((file) => listed.has(file)), links }, destination, 'collection');
}

function writeManifest(folder: string, tree: Tree, source: Dict): void {
  const record = (name: string, ftype: string, sum?: string) => ({
    name,
    ftype,
    chksum_type: sum ? 'sha256' : null,
    chksum_sha256: sum ?? null,
    format: 1,
  });
  const write = (name: string, content: object) =>
    writeFileSync(join(folder, name), formatJson(fromPlain({ ...content, format: 1 }), { indent: 1 }));
  const fileRecord = (name: string) => record(name, 'file', sha256(join(folder, name)));
  write(FILES, { files: [...['.', ...tree.folders].map((name) => record(name, 'dir')), ...tree.files.map(fileRecord)] });
  const info = Object.fromEntries<unknown>([
    ...INFO_TEXTS.map((key) => [key, textAt(source, key) ?? (key === 'version' ? '*' : null)] as const),
    ...INFO_LISTS.map((key) => [key, [source.get(key) ?? []].flat().map(str)] as const),
    ['dependencies', dependenciesIn(source)],
  ]);
  write(MANIFEST, { collection_info: info, file_manifest_file: fileRecord(FILES) });
}

/** Installs from a folder: a built collection as it is, and a source as it would be built. */
export function placeFolder(folder: string, destination: string): void {
  if (existsSync(join(folder, MANIFEST))) return placeBuilt(readTree(folder), destination);
  const source = readYaml(join(folder, SOURCE));
  if (!isDict(source) || source.has('manifest'))
    throw new TsibleError("The key 'manifest' of galaxy.yml is not supported. Use 'build_ignore'.");
  const ignored = [...NEVER_BUILT, `${describe(folder).name.replace('.', '-')}-*.tar.gz`, ...listAt(source, 'build_ignore').map(str)];
  const tree = readTree(folder, (path) => !TOOL_FOLDERS.has(posix.basename(path)) && !ignored.some((pattern) => fnmatch(path, pattern)));
  place(tree, destination, 'collection', (fresh) => writeManifest(fresh, tree, source));
}
