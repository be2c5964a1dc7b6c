import { createHash, createHmac, randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { matchesList } from './patterns.ts';

export interface KnownKey {
  readonly marker: string | undefined;
  readonly type: string;
  readonly key: Buffer;
  /** `file:line`. */
  readonly where: string;
}

export function keyType(key: Buffer): string {
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

function hashName(name: string, salt: Buffer): string {
  return createHmac('sha1', salt).update(name).digest('base64');
}

/** One known_hosts file. */
export class KnownHostsFile {
  readonly #path: string;
  readonly #byName = new Map<string, KnownKey[]>();
  #others: { matches(name: string): boolean; entry: KnownKey }[] = [];
  #version = '';
  #lines = 0;
  #endsInNewline = true;

  constructor(path: string) {
    this.#path = path;
  }

  keysOf(name: string): KnownKey[] {
    this.#refresh();
    return [...(this.#byName.get(name) ?? []), ...this.#others.filter((other) => other.matches(name)).map(({ entry }) => entry)];
  }

  add(name: string, key: Buffer, hashed: boolean): void {
    this.#refresh();
    const salt = randomBytes(20);
    const rest = `${keyType(key)} ${key.toString('base64')}`;
    const line = `${hashed ? `|1|${salt.toString('base64')}|${hashName(name, salt)}` : name} ${rest}\n`;
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    appendFileSync(this.#path, this.#endsInNewline ? line : `\n${line}`);
    if (!statSync(this.#path).isFile()) return;
    this.#endsInNewline = true;
    this.#index(`${name} ${rest}`);
    this.#version = this.#currentVersion();
  }

  #currentVersion(): string {
    try {
      const { mtimeMs, size, ino } = statSync(this.#path);
      return size === 0 ? '' : `${mtimeMs} ${size} ${ino}`;
    } catch {
      return '';
    }
  }

  /** A play may add a new machine's key before the next play connects to it. */
  #refresh(): void {
    const version = this.#currentVersion();
    if (version === this.#version) return;
    const text = version ? readFileSync(this.#path, 'utf8') : '';
    [this.#version, this.#others, this.#lines] = [version, [], 0];
    this.#byName.clear();
    this.#endsInNewline = text === '' || text.endsWith('\n');
    for (const line of text.trimEnd().split('\n')) this.#index(line);
  }

  #index(line: string): void {
    this.#lines++;
    const [, marker, names, type, key] = /^(?:(@\S+)\s+)?([^\s#]\S*)\s+(\S+)\s+(\S+)/.exec(line.trim()) ?? [];
    if (names === undefined || type === undefined || key === undefined) return;
    const entry = { marker, type, key: Buffer.from(key, 'base64'), where: `${this.#path}:${this.#lines}` };
    const patterns = names.toLowerCase().split(',');
    if (names.startsWith('|1|')) {
      const [, , salt = '', hash] = names.split('|');
      const saltBytes = Buffer.from(salt, 'base64');
      this.#others.push({ matches: (name) => hashName(name, saltBytes) === hash, entry });
    } else if (/[*?!]/.test(names)) this.#others.push({ matches: (name) => matchesList(name, patterns), entry });
    else for (const name of patterns) this.#byName.set(name, [...(this.#byName.get(name) ?? []), entry]);
  }
}
