import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { closeSync, fchmodSync, fstatSync, ftruncateSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { messageOf, TsibleError } from '../errors/errors.ts';
import { KEY_HELP, readKey } from './key.ts';
import type { JournalRecord } from './records.ts';

const FORMAT = 'tsible-journal';
const VERSION = 1;
const CIPHER = 'aes-256-gcm';
const [NONCE, TAG] = [12, 16];

interface Header {
  readonly format: string;
  readonly version: number;
  readonly salt: string;
  /** Tells a wrong key from a damaged file. */
  readonly check: string;
}

const derive = (key: string, salt: string, use: string, length: number): Buffer => Buffer.from(hkdfSync('sha256', key, salt, use, length));
const checkOf = (key: string, salt: string): string => derive(key, salt, 'check', 8).toString('hex');

function headerIn(bytes: Buffer): Header | undefined {
  try {
    const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf('\n') + 1))) as Header;
    return header.format === FORMAT && typeof header.salt === 'string' ? header : undefined;
  } catch {
    return undefined;
  }
}

function attempt<T>(verb: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof TsibleError ? error : new TsibleError(`The journal cannot be ${verb}: ${messageOf(error)}`);
  }
}

/** A header, then one encrypted record on each line. Records are only ever added, each as soon as it is known. */
export class JournalFile {
  readonly #path: string;
  readonly #key: Buffer;
  #descriptor: number | undefined;
  #count = 0;
  /** Where the last whole record ends, and how long the file was when it was read. */
  #size = 0;
  #sizeRead = 0;

  private constructor(path: string, key: string, salt: string) {
    this.#path = path;
    this.#key = derive(key, salt, 'records', 32);
  }

  /** Replaces an earlier journal, but no other file. */
  static create(path: string, keyFile: string): JournalFile {
    return attempt('written', () => {
      const present = statSync(path, { throwIfNoEntry: false });
      if (present && (!present.isFile() || (present.size > 0 && !headerIn(readFileSync(path))))) {
        throw new TsibleError(`${path} exists and is not a journal, so it is not replaced.`);
      }
      const [key, salt] = [readKey(keyFile, { create: true }), randomBytes(16).toString('hex')];
      const file = new JournalFile(path, key, salt);
      rmSync(path, { force: true });
      file.#descriptor = openSync(path, 'ax', 0o600);
      file.#write(JSON.stringify({ format: FORMAT, version: VERSION, salt, check: checkOf(key, salt) } satisfies Header));
      return file;
    });
  }

  /** Hands over each record. A last line without its end was cut short by a crash, and is left out. */
  static read(path: string, keyFile: string, take: (record: JournalRecord) => void): JournalFile {
    const bytes = attempt('read', () => readFileSync(path));
    const header = headerIn(bytes);
    if (!header) throw new TsibleError(`${path} is not a journal.`, { help: 'A journal is written by --journal FILE.' });
    if (header.version !== VERSION)
      throw new TsibleError(`The journal ${path} has format ${header.version}, which needs a later release of tsible.`);
    const key = readKey(keyFile, { create: false });
    if (header.check !== checkOf(key, header.salt))
      throw new TsibleError(`The journal ${path} was written with another key than ${keyFile}.`, { help: KEY_HELP });
    const file = new JournalFile(path, key, header.salt);
    file.#sizeRead = bytes.length;
    file.#size = bytes.indexOf('\n') + 1;
    for (let line = 2, end = bytes.indexOf('\n', file.#size); end >= 0; line++, end = bytes.indexOf('\n', file.#size)) {
      const text = bytes.toString('latin1', file.#size, end).trim();
      if (text !== '') take(file.#unseal(text, line));
      file.#size = end + 1;
    }
    return file;
  }

  append(record: JournalRecord): void {
    const nonce = randomBytes(NONCE);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(Buffer.from(String(this.#count++)));
    const sealed = Buffer.concat([nonce, cipher.update(JSON.stringify(record)), cipher.final(), cipher.getAuthTag()]);
    attempt('written', () => this.#write(sealed.toString('base64')));
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  #write(line: string): void {
    const expectSize = (descriptor: number, size: number): void => {
      if (fstatSync(descriptor).size !== size)
        throw new TsibleError(`The journal ${this.#path} was changed from outside. Is another run using it?`);
    };
    if (this.#descriptor === undefined) {
      this.#descriptor = openSync(this.#path, 'a', 0o600);
      expectSize(this.#descriptor, this.#sizeRead);
      fchmodSync(this.#descriptor, 0o600);
      ftruncateSync(this.#descriptor, this.#size);
    }
    expectSize(this.#descriptor, this.#size);
    writeFileSync(this.#descriptor, `${line}\n`);
    this.#size += line.length + 1;
  }

  #unseal(text: string, line: number): JournalRecord {
    try {
      const sealed = Buffer.from(text, 'base64');
      const decipher = createDecipheriv(CIPHER, this.#key, sealed.subarray(0, NONCE), { authTagLength: TAG });
      decipher.setAAD(Buffer.from(String(this.#count++))).setAuthTag(sealed.subarray(-TAG));
      return JSON.parse(Buffer.concat([decipher.update(sealed.subarray(NONCE, -TAG)), decipher.final()]).toString()) as JournalRecord;
    } catch {
      throw new TsibleError('The journal is damaged: a record was changed or is missing.', { origin: { file: this.#path, line } });
    }
  }
}
