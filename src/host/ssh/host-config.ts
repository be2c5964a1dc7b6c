import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import type { CommandLine } from './arguments.ts';
import type { ConfigFiles, Directive } from './config-files.ts';
import { NeedsSystemSsh } from './failures.ts';
import { matchesList } from './patterns.ts';

const names = (text: string): Set<string> => new Set(text.toLowerCase().split(/\s+/));

const HONOURED = names(`HostName Port User IdentityFile IdentitiesOnly IdentityAgent ForwardAgent ProxyJump ProxyCommand AddressFamily
  BindAddress StrictHostKeyChecking UserKnownHostsFile GlobalKnownHostsFile HashKnownHosts HostKeyAlias BatchMode ConnectTimeout
  ConnectionAttempts ServerAliveInterval ServerAliveCountMax SendEnv SetEnv Ciphers MACs KexAlgorithms HostKeyAlgorithms
  PubkeyAcceptedAlgorithms PreferredAuthentications PubkeyAuthentication PasswordAuthentication KbdInteractiveAuthentication
  RequiredRSASize GSSAPIAuthentication ControlPath`);

/** These tune what tsible does its own way (sharing, compression, logging, terminals), or only matter beside an option it lacks. */
const WITHOUT_EFFECT = names(`ControlMaster ControlPersist Compression CompressionLevel LogLevel SyslogFacility RequestTTY EscapeChar
  VisualHostKey FingerprintHash TCPKeepAlive IPQoS NumberOfPasswordPrompts UpdateHostKeys AddKeysToAgent UseKeychain IgnoreUnknown
  Protocol UseRoaming ForwardX11Trusted ForwardX11Timeout XAuthLocation ExitOnForwardFailure CASignatureAlgorithms GSSAPIKexAlgorithms
  HostbasedAcceptedAlgorithms ObscureKeystrokeTiming EnableEscapeCommandline WarnWeakCrypto`);

/** Any other option is fine too while it is switched off. */
const OFF = /^(no|none|false)$/i;
const LISTS = new Set(['identityfile', 'sendenv']);

/** What OpenSSH's configuration comes to for one host. Of two values for an option the first counts. */
export class HostConfig {
  /** The name as it was given, before `HostName`. */
  readonly alias: string;
  readonly configFile: string | undefined;
  /** The command line names a control socket, where a master connection may be waiting. */
  readonly sharesControlSocket: boolean;
  readonly #files: ConfigFiles;
  readonly #env: NodeJS.ProcessEnv;
  readonly #options = new Map<string, Directive[]>();
  #wantsFinalPass = false;

  private constructor(alias: string, line: CommandLine, files: ConfigFiles, env: NodeJS.ProcessEnv) {
    this.alias = alias;
    this.configFile = line.configFile;
    this.#files = files;
    this.#env = env;
    for (const directive of line.directives) this.#set(directive);
    this.sharesControlSocket = !OFF.test(this.word('controlpath') ?? 'none');
  }

  static async resolve(alias: string, line: CommandLine, files: ConfigFiles, env: NodeJS.ProcessEnv): Promise<HostConfig> {
    const config = new HostConfig(alias, line, files, env);
    const contents = await files.read(line.configFile);
    for (const file of contents) config.#apply(file, false);
    if (config.#wantsFinalPass) {
      config.#set({ name: 'hostname', text: '', words: ['%h'] });
      for (const file of contents) config.#apply(file, true);
    }
    for (const [name, [first]] of config.#options) {
      const known = HONOURED.has(name) || WITHOUT_EFFECT.has(name) || OFF.test(first?.words[0] ?? '');
      if (!known || first?.words.length === 0) throw new NeedsSystemSsh(`the option ${name}`);
    }
    return config;
  }

  get host(): string {
    const name = this.word('hostname')?.replace(/%[h%]/g, (token) => (token === '%h' ? this.alias : '%')) ?? this.alias;
    return name.includes('%') ? name : name.toLowerCase();
  }

  get port(): number {
    const port = this.number('port') ?? 22;
    if (port < 1 || port > 65_535) throw new NeedsSystemSsh(`the port ${port}`);
    return port;
  }

  get user(): string {
    return this.word('user') ?? this.#files.account.name;
  }

  word(name: string): string | undefined {
    return this.#options.get(name)?.[0]?.words[0];
  }

  /** The rest of the line, as it was written. Nothing for `none`. */
  text(name: string): string | undefined {
    const text = this.#options.get(name)?.[0]?.text;
    return text?.toLowerCase() === 'none' ? undefined : text;
  }

  words(name: string): string[] | undefined {
    return this.#options.get(name)?.flatMap((directive) => directive.words);
  }

  flag(name: string, fallback: boolean): boolean {
    const word = this.word(name);
    if (word !== undefined && !/^(yes|true|no|false)$/i.test(word)) throw new NeedsSystemSsh(`'${name} ${word}'`);
    return word === undefined ? fallback : !OFF.test(word);
  }

  /** A count, or a time in seconds. */
  number(name: string): number | undefined {
    const word = this.word(name);
    if (word === undefined) return undefined;
    const [, count, unit = ''] = /^(\d+)([smh])?$/i.exec(word) ?? [];
    if (count === undefined) throw new NeedsSystemSsh(`'${name} ${word}'`);
    return Number(count) * 60 ** Math.max(0, 'smh'.indexOf(unit.toLowerCase()));
  }

  /** Fills in `%h` and the other tokens. */
  expand(text: string): string {
    return text.replace(/%(.?)/g, (_, token: string) => this.#token(token));
  }

  /** `expand`, with `~` and `${VARIABLE}` too. */
  path(text: string): string {
    return this.expand(this.#files.expandHome(text)).replace(/\$\{(\w+)\}/g, (_, name: string) => this.#env[name] ?? '');
  }

  #token(token: string): string {
    const { account } = this.#files;
    switch (token) {
      case '%':
        return '%';
      case 'h':
        return this.host;
      case 'n':
        return this.alias;
      case 'k':
        return this.word('hostkeyalias') ?? this.alias;
      case 'p':
        return String(this.port);
      case 'r':
        return this.user;
      case 'u':
        return account.name;
      case 'd':
        return account.home;
      case 'i':
        return String(account.uid);
      case 'l':
        return hostname();
      case 'L':
        return hostname().replace(/\..*/, '');
      case 'C':
        return createHash('sha1').update(this.expand('%l%h%p%r')).digest('hex');
      default:
        throw new NeedsSystemSsh(`the token %${token}`);
    }
  }

  #set(directive: Directive): void {
    const { name } = directive;
    const known = this.#options.get(name);
    if (known && LISTS.has(name) && !known.includes(directive)) known.push(directive);
    const rival = name === 'proxyjump' ? 'proxycommand' : name === 'proxycommand' ? 'proxyjump' : name;
    if (!known && !this.#options.has(rival)) this.#options.set(name, [directive]);
  }

  #apply(directives: readonly Directive[], final: boolean): void {
    let active = true;
    for (const directive of directives) {
      if (directive.name === 'host') active = matchesList(final ? this.host : this.alias, directive.words);
      else if (directive.name === 'match') active = this.#matches(directive.words, final);
      else if (active && directive.included) for (const file of directive.included) this.#apply(file, final);
      else if (active) this.#set(directive);
    }
  }

  #matches(words: readonly string[], final: boolean): boolean {
    const rest = words.flatMap((word) => /^(!?\w+)=(.*)$/s.exec(word)?.slice(1) ?? [word]);
    let result = true;
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const criterion = word.replace(/^!/, '').toLowerCase();
      if (criterion === 'final') this.#wantsFinalPass = true;
      const argument = ['all', 'final', 'canonical'].includes(criterion) ? '' : (rest.shift() ?? '');
      result &&= this.#holds(criterion, argument, final) !== word.startsWith('!');
    }
    return result;
  }

  #holds(criterion: string, argument: string, final: boolean): boolean {
    switch (criterion) {
      case 'all':
        return true;
      case 'final':
      case 'canonical':
        return final;
      case 'host':
        return matchesList(this.host, argument.toLowerCase().split(','));
      case 'originalhost':
        return matchesList(this.alias.toLowerCase(), argument.toLowerCase().split(','));
      case 'user':
        return matchesList(this.user, argument.split(','));
      case 'localuser':
        return matchesList(this.#files.account.name, argument.split(','));
      case 'exec':
        return spawnSync(this.#env['SHELL'] ?? '/bin/sh', ['-c', this.expand(argument)], { env: this.#env, stdio: 'ignore' }).status === 0;
      default:
        throw new NeedsSystemSsh(`'Match ${criterion}'`);
    }
  }
}
