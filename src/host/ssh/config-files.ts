import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { messageOf } from '../../errors/errors.ts';
import { NeedsSystemSsh } from './failures.ts';

/** One line of an SSH configuration. */
export interface Directive {
  /** In lower case, and today's name where it has had others. */
  readonly name: string;
  readonly text: string;
  readonly words: readonly string[];
  /** Of an `Include`: each file's lines. */
  readonly included?: readonly (readonly Directive[])[];
}

const RENAMED: Readonly<Record<string, string>> = {
  challengeresponseauthentication: 'kbdinteractiveauthentication',
  pubkeyacceptedkeytypes: 'pubkeyacceptedalgorithms',
  keepalive: 'tcpkeepalive',
};
const WORD = /(?:[^\s"'\\]|\\.?|"(?:[^"\\]|\\.)*"|'[^']*'|["'])+/g;
const MAX_INCLUDE_DEPTH = 16;

function unquote(word: string): string {
  return word.replace(
    /\\(["'\\ ])|"((?:[^"\\]|\\.)*)"|'([^']*)'/g,
    (_, escaped?: string, double?: string, single?: string) => escaped ?? double?.replace(/\\(["'\\])/g, '$1') ?? single ?? '',
  );
}

/** Nothing for a blank line or a comment. */
export function parseDirective(line: string): Directive | undefined {
  const [, key, text = ''] = /^([^\s=#]+)\s*=?\s*(.*)$/s.exec(line.trim()) ?? [];
  if (key === undefined) return undefined;
  const raw = text.match(WORD) ?? [];
  const comment = raw.findIndex((word) => word.startsWith('#'));
  const name = key.toLowerCase();
  return { name: RENAMED[name] ?? name, text, words: (comment < 0 ? raw : raw.slice(0, comment)).map(unquote) };
}

/** The operator's account. OpenSSH takes it from the password database, whatever `HOME` says. */
export function localAccount(): { name: string; home: string; uid: number } {
  try {
    const { username, homedir: home, uid } = userInfo();
    return { name: username, home, uid };
  } catch {
    return { name: process.env['USER'] ?? '', home: homedir(), uid: process.getuid?.() ?? 0 };
  }
}

/** The configuration files of one run, each read once. */
export class ConfigFiles {
  readonly account = localAccount();
  readonly #files = new Map<string, Promise<Directive[]>>();

  expandHome(path: string): string {
    if (/^~[^/]/.test(path)) throw new NeedsSystemSsh(`the path '${path}'`);
    return path.replace(/^~/, () => this.account.home);
  }

  /** The files that `ssh` would read, given `-F` or not. */
  async read(named: string | undefined): Promise<Directive[][]> {
    const own = join(this.account.home, '.ssh');
    if (named === 'none') return [];
    if (named !== undefined) return [await this.#file(this.expandHome(named), own, { required: true })];
    return Promise.all([this.#file(join(own, 'config'), own, { guarded: true }), this.#file('/etc/ssh/ssh_config', '/etc/ssh', {})]);
  }

  #file(path: string, base: string, rules: { required?: boolean; guarded?: boolean }): Promise<Directive[]> {
    let file = this.#files.get(path);
    if (!file) this.#files.set(path, (file = this.#parse(path, base, rules, 0)));
    return file;
  }

  /** A file that OpenSSH would refuse is left to it, so that the operator sees the error that they know. */
  async #parse(path: string, base: string, { required = false, guarded = false }, depth: number): Promise<Directive[]> {
    let text: string;
    try {
      text = readFileSync(path, 'utf8');
    } catch (error) {
      if (required) throw new NeedsSystemSsh(messageOf(error));
      return [];
    }
    const { mode, uid } = statSync(path);
    if (guarded && (mode & 0o002 || (uid !== 0 && uid !== this.account.uid))) throw new NeedsSystemSsh(`the permissions of ${path}`);
    if (depth > MAX_INCLUDE_DEPTH) throw new NeedsSystemSsh(`the depth of includes in ${path}`);
    const directives: Directive[] = [];
    for (const directive of text.split('\n').map(parseDirective)) {
      if (directive?.name === 'include') {
        const included: Directive[][] = [];
        for (const file of await this.#glob(directive.words, base))
          included.push(await this.#parse(file, base, { guarded: true }, depth + 1));
        directives.push({ ...directive, included });
      } else if (directive) directives.push(directive);
    }
    return directives;
  }

  async #glob(patterns: readonly string[], base: string): Promise<string[]> {
    const found: string[] = [];
    for (const pattern of patterns.map((word) => this.expandHome(word))) {
      if (/%|\$\{/.test(pattern)) throw new NeedsSystemSsh(`'Include ${pattern}'`);
      const path = isAbsolute(pattern) ? pattern : join(base, pattern);
      if (!/[*?[]/.test(path)) found.push(path);
      else found.push(...(await expandGlob(path)));
    }
    return found;
  }
}

async function expandGlob(pattern: string): Promise<string[]> {
  const cwd = pattern.slice(0, pattern.lastIndexOf('/', pattern.search(/[*?[]/)) + 1);
  // Most systems include a folder that is empty, which is not worth loading a library for.
  if (!existsSync(cwd) || readdirSync(cwd).length === 0) return [];
  const { globSync } = await import('tinyglobby');
  return globSync(pattern.slice(cwd.length), { cwd, absolute: true, expandDirectories: false }).sort();
}
