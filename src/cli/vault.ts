import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { inspectPath } from '../config/paths.ts';
import { ExitCode, OptionsError, TsibleError } from '../errors/errors.ts';
import { repr } from '../values/text.ts';
import { DEFAULT_VAULT_ID, encrypt, isVault, Vault, vaultIdOf, type VaultSecret } from '../vault/vault.ts';
import { chooseAction, type Flags, type FlagTable, parseCommandLine, UsageError } from './command-line.ts';
import { COMMON_FLAGS, VAULT_FLAGS } from './flags.ts';
import { type VaultRequest, vaultRequest, vaultSecrets } from './passwords.ts';
import { inSession, type Session } from './session.ts';
import { editText, page, readInput, writablePath, writeOutput } from './vault-files.ts';

const NAME = 'tsible-vault';

const FLAGS = {
  ...VAULT_FLAGS,
  encryptId: ['--encrypt-vault-id ID', 'text', 'which of several passwords to encrypt with'],
  output: ['--output FILE', 'text', 'encrypt, decrypt, encrypt_string: write here; - is standard output'],
  newId: ['--new-vault-id ID', 'text', 'rekey: the new password, as [LABEL@]FILE or [LABEL@]prompt'],
  newPasswordFile: ['--new-vault-password-file FILE', 'text', 'rekey: a file or script that gives the new password'],
  names: ['-n --name NAME', 'list', "encrypt_string: the variable's name"],
  stdinName: ['--stdin-name NAME', 'text', 'encrypt_string: the name for the text on standard input'],
  prompt: ['-p --prompt', 'switch', 'encrypt_string: ask for the text'],
  showInput: ['--show-input', 'switch', 'encrypt_string: show the text as it is typed'],
  skipTtyCheck: ['--skip-tty-check', 'switch', 'create: open the editor even without a terminal'],
  ...COMMON_FLAGS,
} as const satisfies FlagTable;

interface Job extends Session {
  readonly flags: Flags<typeof FLAGS>;
  readonly operands: string[];
}

/** Asks for a password if none is named. */
async function secretsFor(request: VaultRequest, job: Job): Promise<VaultSecret[]> {
  job.display.terminal.flush();
  return vaultSecrets({ ...request, ask: request.ask || request.ids.length + request.passwordFiles.length === 0 }, job);
}

async function openVault(job: Job): Promise<Vault> {
  return new Vault(await secretsFor(vaultRequest(job.flags, job), job), { matchId: job.config.get('DEFAULT_VAULT_ID_MATCH') });
}

function secretNamed(id: string, secrets: readonly VaultSecret[]): VaultSecret {
  const secret = secrets.find((candidate) => candidate.id === id);
  if (secret) return secret;
  throw new TsibleError(
    `Did not find a match for --encrypt-vault-id=${id} in the known vault-ids ${repr(secrets.map((known) => known.id))}`,
  );
}

function seal(plain: string | Uint8Array, secret: VaultSecret, { config }: Job): string {
  const salt = config.get('VAULT_ENCRYPT_SALT');
  return encrypt(plain, secret, salt ? Buffer.from(salt) : undefined);
}

async function encryptingSecret(job: Job, request = vaultRequest(job.flags, job)): Promise<VaultSecret> {
  const secrets = await secretsFor({ ...request, isNew: true }, job);
  const id = job.flags.encryptId ?? job.config.get('DEFAULT_VAULT_ENCRYPT_IDENTITY');
  if (id) return secretNamed(id, secrets);
  if (secrets.length === 1) return secrets[0]!;
  const ids = secrets.map((secret) => secret.id).join(',');
  throw new OptionsError(`The vault-ids ${ids} are available to encrypt. Specify the vault-id to encrypt with --encrypt-vault-id`);
}

function namedFiles({ operands }: Job): string[] {
  if (operands.length === 0) throw new UsageError('Name at least one file.');
  return operands;
}

/** Every file is converted before any is written, so a wrong password or a wrong file changes nothing. */
function convertFiles(job: Job, convert: (data: Buffer, file: string) => string | Uint8Array, keepMode = false): void {
  const { operands, flags } = job;
  if (flags.output !== undefined && operands.length > 1)
    throw new OptionsError('At most one input file may be used with the --output option');
  const converted = (operands.length > 0 ? operands : ['-']).map((file) => ({ file, data: convert(readInput(file), file) }));
  for (const { file, data } of converted) writeOutput(flags.output ?? file, data, { keepMode });
}

function tell({ display }: Job, text: string): void {
  if (display.terminal.columns !== undefined) display.line(text, undefined, 'stderr');
  display.terminal.flush();
}

async function create(job: Job): Promise<void> {
  const [file = '', ...others] = namedFiles(job);
  if (others.length > 0) throw new OptionsError(`${NAME} create can take only one filename argument`);
  if (job.display.terminal.columns === undefined && !job.flags.skipTtyCheck) throw new OptionsError('not a tty, editor cannot be opened');
  if (inspectPath(file)) throw new TsibleError(`${file} exists, please use 'edit' instead`);
  const secret = await encryptingSecret(job);
  mkdirSync(dirname(file), { recursive: true });
  writeOutput(writablePath(file), seal(editText(file, Buffer.alloc(0), job.config), secret, job));
}

async function edit(job: Job): Promise<void> {
  const files = namedFiles(job);
  const vault = await openVault(job);
  const chosen = job.flags.encryptId === undefined ? undefined : secretNamed(job.flags.encryptId, vault.secrets);
  for (const file of files) {
    const data = readInput(file);
    const { plain, secret } = vault.open(data, { file });
    const path = writablePath(file);
    const edited = editText(file, plain, job.config);
    const sealer = chosen ?? { id: vaultIdOf(data) ?? DEFAULT_VAULT_ID, password: secret.password };
    if (!edited.equals(plain)) writeOutput(path, seal(edited, sealer, job), { keepMode: true });
  }
}

async function view(job: Job): Promise<void> {
  const files = namedFiles(job);
  const vault = await openVault(job);
  for (const file of files) {
    const plain = vault.decrypt(readInput(file), { file });
    if (job.display.terminal.columns !== undefined) page(plain, job.config);
    else writeOutput('-', plain.at(-1) === 10 ? plain : Buffer.concat([plain, Buffer.from('\n')]));
  }
}

async function encryptFiles(job: Job): Promise<void> {
  const secret = await encryptingSecret(job);
  convertFiles(job, (data, file) => {
    if (isVault(data)) throw new TsibleError('input is already encrypted', { origin: { file } });
    return seal(data, secret, job);
  });
  tell(job, 'Encryption successful');
}

async function decryptFiles(job: Job): Promise<void> {
  const vault = await openVault(job);
  convertFiles(job, (data, file) => vault.decrypt(data, { file }));
  tell(job, 'Decryption successful');
}

async function rekey(job: Job): Promise<void> {
  const { newId, newPasswordFile, encryptId } = job.flags;
  if (newId && newPasswordFile) throw new UsageError('--new-vault-id is not allowed with --new-vault-password-file');
  namedFiles(job);
  const vault = await openVault(job);
  const listed = (encryptId ?? job.config.get('DEFAULT_VAULT_ENCRYPT_IDENTITY')) ? job.config.get('DEFAULT_VAULT_IDENTITY_LIST') : [];
  const request = { ids: newId ? [newId, ...listed] : listed, passwordFiles: newPasswordFile ? [newPasswordFile] : [], ask: false };
  const secret = await encryptingSecret(job, request);
  convertFiles(job, (data, file) => seal(vault.decrypt(data, { file }), secret, job), true);
  job.display.line('Rekey successful', undefined, 'stderr');
}

async function encryptStrings(job: Job): Promise<void> {
  const { flags, operands, prompt } = job;
  const fromInput = operands.includes('-') || flags.stdinName !== undefined || (operands.length === 0 && !flags.prompt);
  if (fromInput && flags.prompt) throw new OptionsError('The --prompt option is not supported if also reading input from stdin');
  const secret = await encryptingSecret(job);
  const texts: { name?: string; text?: string | Buffer }[] = [];
  if (flags.prompt) {
    const name = flags.names?.[0] ?? (await prompt({ message: 'Variable name (enter for no name): ' }));
    texts.push({
      name,
      text: await prompt({ message: `String to encrypt${flags.showInput ? '' : ' (hidden)'}: `, hidden: !flags.showInput }),
    });
  }
  if (fromInput) {
    tell(job, 'Reading the text from standard input. End it with Ctrl-D, twice if it has no final newline.');
    texts.push({ name: flags.stdinName, text: readInput('-') });
  }
  texts.push(...operands.filter((text) => text !== '-').map((text, index) => ({ name: flags.names?.[index], text })));
  const blocks = texts.map(({ name, text }) => {
    if (!text?.length) throw new OptionsError('The text is empty, not encrypting');
    return `${name ? `${name}: ` : ''}!vault |\n${seal(text, secret, job).replace(/^(?=.)/gm, ' '.repeat(10))}`;
  });
  tell(job, 'Encryption successful');
  writeOutput(flags.output ?? '-', blocks.join(''));
}

const ACTIONS = { create, edit, view, encrypt: encryptFiles, decrypt: decryptFiles, rekey, encrypt_string: encryptStrings };

export async function main(argv: string[]): Promise<number> {
  const summary = "Encrypts and decrypts files and values in Ansible's vault format.";
  const line = parseCommandLine({ name: NAME, summary, operands: `${Object.keys(ACTIONS).join('|')} [FILE...]`, flags: FLAGS }, argv);
  const [action, ...operands] = line.operands;
  return inSession(NAME, line.flags, async (session) => {
    await chooseAction(ACTIONS, action)({ ...session, flags: line.flags, operands });
    return ExitCode.ok;
  });
}
