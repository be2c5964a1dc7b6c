import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { inspectPath } from '../config/paths.ts';
import { type Diagnostic, messageOf, type Origin, ParseError, TsibleError } from '../errors/errors.ts';
import { JsonError, parseJson } from '../values/json.ts';
import { locate } from '../values/origins.ts';
import { authored, isDict, TemplateText, type Value } from '../values/value.ts';
import { isVault, MANY_VAULTS, Vault } from '../vault/vault.ts';
import { inlineVault } from '../yaml/construct.ts';
import { parseYaml } from '../yaml/parse-yaml.ts';

export interface LoaderOptions {
  readonly vault?: Vault;
  readonly warn: (diagnostic: Diagnostic) => void;
  /** Gets every decrypted inline value, and every string in a decrypted data file. */
  readonly onSecret?: (text: string) => void;
  readonly duplicateKeys?: string;
}

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new TsibleError(
      missing ? `Could not find or access '${path}' on the controller.` : `Could not read '${path}': ${messageOf(error)}`,
    );
  }
}

function decode(bytes: Buffer, file: string): string {
  const text = bytes.toString();
  if (isUtf8(bytes)) return text;
  const line = text.slice(0, text.indexOf('\uFFFD')).split('\n').length;
  throw new ParseError('The file is not valid UTF-8.', { origin: { file, line }, help: 'Save it with the UTF-8 encoding.' });
}

function filesBelow(directory: string, extensions: readonly string[], ancestors: readonly string[]): string[] {
  const real = realpathSync(directory);
  if (ancestors.includes(real)) return [];
  const names = readdirSync(directory).filter((name) => !name.startsWith('.') && !name.endsWith('~'));
  return names.sort().flatMap((name) => {
    const [path, extension] = [join(directory, name), extname(name)];
    const stats = inspectPath(path);
    if (stats?.isDirectory()) return extension ? [] : filesBelow(path, extensions, [...ancestors, real]);
    return stats?.isFile() && (!extension || extensions.includes(extension)) ? [path] : [];
  });
}

/** Reads the controller's files for one run. */
export class Loader {
  readonly #options: LoaderOptions;
  readonly #vault: Vault;
  readonly #loaded = new Map<string, Value>();

  constructor(options: LoaderOptions) {
    this.#options = options;
    this.#vault = options.vault ?? new Vault([]);
  }

  /** A file's bytes, decrypted if it is a vault. */
  readFile(path: string): Buffer {
    const bytes = readBytes(path);
    if (!isVault(bytes)) return bytes;
    const plain = this.#vault.decrypt(bytes, { file: resolve(path) });
    if (isUtf8(plain)) this.#options.onSecret?.(plain.toString());
    return plain;
  }

  /** A JSON or YAML file; null if it is empty. The result is shared, so it must not be changed. */
  load(path: string, { fresh = false, authored: trusted = true }: { fresh?: boolean; authored?: boolean } = {}): Value {
    const file = resolve(path);
    const key = `${trusted}:${file}`;
    const known = fresh ? undefined : this.#loaded.get(key);
    if (known !== undefined) return known;
    const bytes = readBytes(file);
    const encrypted = isVault(bytes);
    const value = this.parse(decode(encrypted ? this.#vault.decrypt(bytes, { file }) : bytes, file), file, trusted);
    if (encrypted) this.#reportSecrets(value);
    this.#loaded.set(key, value);
    return value;
  }

  parse(text: string, file: string, trusted = true): Value {
    // JSON comes first because YAML reads some of it differently, such as `1e3`.
    if (/^\s*[[{"]/.test(text)) {
      try {
        return this.#fromJson(parseJson(text.replace(/^\uFEFF/, '')), { file }, trusted);
      } catch (error) {
        if (!(error instanceof JsonError)) throw error;
      }
    }
    const { warn, duplicateKeys } = this.#options;
    return parseYaml(text, { file, authored: trusted, decrypt: this.#decryptInline, warn, duplicateKeys });
  }

  /** The first of NAME and NAME with each extension that exists; for a folder, the files below it. */
  variableFiles(directory: string, name: string, extensions: readonly string[] = EXTENSIONS): string[] {
    for (const extension of extensions) {
      const path = resolve(directory, name + (extension && !extension.includes('.') ? `.${extension}` : extension));
      const stats = inspectPath(path);
      if (stats) return stats.isDirectory() ? this.#prepared(filesBelow(path, extensions, [])) : [path];
    }
    return [];
  }

  #prepared(files: string[]): string[] {
    try {
      if (files.length >= MANY_VAULTS && this.#vault.secrets.length > 0) this.#vault.prepare(files.map(readBytes).filter(isVault));
    } catch {
      // The fault is met again, and reported, when that file is loaded.
    }
    return files;
  }

  readonly #decryptInline = (ciphertext: string, origin?: Origin): string => {
    const plain = this.#vault.decrypt(ciphertext, origin).toString();
    this.#options.onSecret?.(plain);
    return plain;
  };

  #fromJson(value: Value, origin: Origin, trusted: boolean): Value {
    if (typeof value === 'string') return trusted ? authored(value, origin) : value;
    if (Array.isArray(value)) {
      return locate(
        value.map((item) => this.#fromJson(item, origin, trusted)),
        () => origin,
      );
    }
    if (!isDict(value)) return value;
    const [ciphertext, unsafe] = [value.get('__ansible_vault'), value.get('__ansible_unsafe')];
    if (typeof ciphertext === 'string') return inlineVault(ciphertext, origin, this.#decryptInline);
    if (unsafe !== undefined) return unsafe;
    for (const [key, item] of value) value.set(key, this.#fromJson(item, origin, trusted));
    return locate(value, () => origin);
  }

  #reportSecrets(value: Value): void {
    if (typeof value === 'string') this.#options.onSecret?.(value);
    else if (value instanceof TemplateText) this.#options.onSecret?.(value.source);
    else if (Array.isArray(value) || isDict(value)) for (const item of value.values()) this.#reportSecrets(item);
  }
}
