import { type Arguments, change, defineModule, fail, type ModuleContext, unchanged } from 'tsible/sdk';
import { download } from '../network/http/fetch.ts';
import { certificateOption } from '../network/http/options.ts';
import { scratchPath } from '../network/http/scratch.ts';
import { publicKeysIn } from './family/openpgp.ts';
import { found, linesOf, PLAIN_LOCALE, streamsOf } from './family/output.ts';

const options = {
  id: { type: 'string', description: "The key's ID or fingerprint. With it, a key that is there is not downloaded again." },
  url: { type: 'string', description: 'Where to download the key.' },
  data: { type: 'string', description: 'The key itself, armored.' },
  file: { type: 'string', format: 'path', description: 'A key file on the host.' },
  keyserver: { type: 'string', description: 'A key server that has the key `id`.' },
  keyring: { type: 'string', format: 'path', description: "A keyring file to use instead of apt's own." },
  state: { type: 'string', default: 'present', enum: ['absent', 'present'], description: 'Whether apt is to trust the key.' },
  ...certificateOption,
} as const;

type Context = ModuleContext<Arguments<typeof options>>;

const KEYSERVER_TRIES = 5;

async function aptKey({ args, host }: Context, words: readonly string[], problem: string, stdin?: Buffer, tries = 1): Promise<string> {
  const argv = ['apt-key', ...(args.keyring ? ['--keyring', args.keyring] : []), ...words];
  for (let count = 1; ; count++) {
    const ran = found('apt-key', await host.exec(argv, { stdin, env: PLAIN_LOCALE }));
    if (ran.rc === 0) return ran.stdout;
    if (ran.stderr.includes('do not seem to be installed')) fail('Failed to find required executable "gpg" on the host.');
    if (count >= tries) fail(problem, { ...streamsOf(ran), cmd: argv.join(' ') });
  }
}

/** The IDs of the keys and subkeys that have not expired. */
async function trustedIds(context: Context): Promise<string[]> {
  const listing = await aptKey(context, ['adv', '--list-public-keys', '--with-colons'], 'Unable to list public keys');
  return linesOf(listing)
    .map((line) => line.split(':'))
    .flatMap(([kind, validity, , , id = '']) => (/^[ps]ub$/.test(kind ?? '') && validity !== 'e' ? id : []));
}

async function readKey({ args: { file, data, url, validate_certs }, host }: Context): Promise<Buffer | undefined> {
  if (file) return (await host.read(file)) ?? fail(`Unable to extract key from '${file}'`);
  return data ? Buffer.from(data) : url ? download(host, { url, validate_certs }) : undefined;
}

async function receive(context: Context, keyserver: string, id: string): Promise<void> {
  const { host } = context;
  const environment = await host.environment();
  const proxy = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'].map((name) => environment.get(name)).find(Boolean);
  // The proxy's URL may hold a password, so it goes in a file.
  const settings = proxy && (await scratchPath(host));
  if (settings) await host.write(settings, `keyserver-options http-proxy=${proxy}\n`, { mode: 0o600 });
  const words = ['adv', '--no-tty', ...(settings ? ['--options', settings] : []), '--keyserver', keyserver, '--recv', id];
  await aptKey(context, words, `Error fetching key ${id} from keyserver: ${keyserver}`, undefined, KEYSERVER_TRIES);
}

export default defineModule({
  name: 'apt_key',
  summary: 'Add or remove a key that apt trusts, on hosts that still have apt-key.',
  options,
  mutuallyExclusive: [['data', 'file', 'keyserver', 'url']],
  returns: {
    id: 'The ID as given or found.',
    key_id: 'The same, tidied.',
    fp: 'Its last 16 digits.',
    short_id: 'Its last 8 digits.',
    before: 'The IDs that were trusted.',
    after: 'Those that are now, if there was a change.',
  },
  examples: '- apt_key:\n    url: https://example.com/signing.asc\n    keyring: /etc/apt/trusted.gpg.d/example.gpg',

  async plan(context) {
    const { args } = context;
    if (!args.id && args.keyserver) fail('Missing key_id, required with keyserver.');
    const [trusted, key] = await Promise.all([trustedIds(context), args.id ? undefined : readKey(context)]);
    const id = args.id || (key && publicKeysIn(key)[0]?.id) || fail(key ? 'Unable to extract key from the data given' : 'Invalid key_id');
    const tidied = id.toUpperCase().replace(/^0X/, '');
    if (!/^([\dA-F]{8}|[\dA-F]{16,})$/.test(tidied)) fail('Invalid key_id', { id });
    const fp = tidied.slice(-16);
    const asLong = (ids: string[]) => ids.map((one) => one.slice(-fp.length));
    const result = { id, key_id: tidied, fp, short_id: tidied.slice(-8), before: asLong(trusted) };
    const wanted = args.state === 'present';
    if (result.before.includes(fp) === wanted) return unchanged(result);

    return change({
      result,
      async apply() {
        if (!wanted) await aptKey(context, ['del', tidied], `Unable to remove a key with id ${result.short_id}`);
        else if (args.keyserver) await receive(context, args.keyserver, tidied);
        else
          await aptKey(
            context,
            ['add', '-'],
            'Unable to add a key from binary data',
            key ?? (await readKey(context)) ?? fail('No key to add', result),
          );
        const after = asLong(await trustedIds(context));
        if (after.includes(fp) === wanted) return { after };
        const problem = wanted ? 'failed to add the key' : 'the key was not removed';
        return fail(`apt-key did not return an error, but ${problem} (check that the id is correct and *not* a subkey)`, {
          ...result,
          after,
        });
      },
    });
  },
});
