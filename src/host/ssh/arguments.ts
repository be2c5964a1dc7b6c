import { messageOf, TsibleError } from '../../errors/errors.ts';
import { splitWords } from '../words.ts';
import { type Directive, parseDirective } from './config-files.ts';
import { NeedsSystemSsh } from './failures.ts';
import type { SshSettings } from './settings.ts';

function split(text: string, name: string): string[] {
  try {
    return splitWords(text);
  } catch (error) {
    throw new TsibleError(`Could not read ${name}: ${messageOf(error)}.`);
  }
}

/** The options that Ansible would give `ssh`, in its order, which matters: of two values for an option the first counts. */
export function sshArguments(settings: SshSettings): string[] {
  const { port, user, keyFile, password, pkcs11Provider } = settings;
  const options = [
    pkcs11Provider && `PKCS11Provider=${pkcs11Provider}`,
    !settings.checkHostKey && 'StrictHostKeyChecking=no',
    port !== undefined && `Port=${port}`,
    keyFile && `IdentityFile="${keyFile}"`,
    ...(password === undefined || pkcs11Provider ? ['KbdInteractiveAuthentication=no', 'PasswordAuthentication=no'] : []),
    user && `User="${user}"`,
    `ConnectTimeout=${settings.timeout}`,
  ];
  return [
    ...split(settings.args, 'ssh_args'),
    ...options.flatMap((option) => (option ? ['-o', option] : [])),
    ...split(settings.commonArgs, 'ssh_common_args'),
    ...split(settings.extraArgs, 'ssh_extra_args'),
  ];
}

/** These beat an earlier `-o`. */
const SWITCHES: Readonly<Record<string, string>> = {
  4: 'AddressFamily inet',
  6: 'AddressFamily inet6',
  A: 'ForwardAgent yes',
  a: 'ForwardAgent no',
  x: 'ForwardX11 no',
};
/** Compression, logging and terminals change nothing that a task can see. */
const WITHOUT_EFFECT = 'CqvtTk2';
const WITH_VALUE: Readonly<Record<string, string>> = {
  p: 'port',
  l: 'user',
  i: 'identityfile',
  J: 'proxyjump',
  c: 'ciphers',
  m: 'macs',
  b: 'bindaddress',
  S: 'controlpath',
};

export interface CommandLine {
  readonly directives: Directive[];
  /** From `-F`. */
  readonly configFile: string | undefined;
}

export function parseArguments(words: readonly string[]): CommandLine {
  const directives: Directive[] = [];
  let configFile: string | undefined;
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    if (!/^-\w/.test(word)) throw new NeedsSystemSsh(`the argument '${word}'`);
    for (let at = 1; at < word.length; at++) {
      const letter = word[at]!;
      const [line, name] = [SWITCHES[letter], WITH_VALUE[letter]];
      if (line) directives.unshift(parseDirective(line)!);
      if (line || WITHOUT_EFFECT.includes(letter)) continue;
      const value = word.slice(at + 1) || words[++index];
      const directive = letter === 'o' && value !== undefined ? parseDirective(value) : undefined;
      if (directive) directives.push(directive);
      else if (value !== undefined && name) directives.push({ name, text: value, words: [value] });
      else if (value !== undefined && letter === 'F') configFile = value;
      else throw new NeedsSystemSsh(`the option -${letter}`);
      break;
    }
  }
  return { directives, configFile };
}
