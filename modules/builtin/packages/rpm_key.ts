import { change, defineModule, fail, type Host, unchanged } from 'tsible/sdk';
import { download } from '../network/http/fetch.ts';
import { certificateOption } from '../network/http/options.ts';
import { scratchPath } from '../network/http/scratch.ts';
import { publicKeysIn } from './family/openpgp.ts';
import { found } from './family/output.ts';

/** Each `gpg-pubkey` package, with the IDs of its keys. */
async function readImported(host: Host): Promise<{ name: string; ids: string[] }[]> {
  const { rc, stdout } = found(
    'rpm',
    await host.exec(['rpm', '-q', 'gpg-pubkey', '--qf', '%{NAME}-%{VERSION}-%{RELEASE}\\n%{DESCRIPTION}\\n']),
  );
  const entries = rc === 0 ? stdout.split(/^(?=gpg-pubkey-)/m) : [];
  return entries.map((entry) => ({ name: entry.slice(0, entry.indexOf('\n')), ids: publicKeysIn(Buffer.from(entry)).map(({ id }) => id) }));
}

export default defineModule({
  name: 'rpm_key',
  summary: "Add or remove a signing key in rpm's database.",
  options: {
    key: { type: 'string', description: 'A URL, a file on the host, or the ID of a key that rpm has.' },
    state: { type: 'string', default: 'present', enum: ['absent', 'present'], description: 'Whether rpm is to trust it.' },
    fingerprint: { type: 'array', items: { type: 'string' }, description: 'Fingerprints that must be in the key before it is imported.' },
    ...certificateOption,
  },
  required: ['key'],
  examples: '- rpm_key:\n    key: https://example.com/RPM-GPG-KEY',

  async plan({ args: { key, state, fingerprint = [], validate_certs }, host }) {
    const givenId = /^(?:0x)?([\da-f]{8,})$/i.exec(key.trim())?.[1]?.toUpperCase().slice(-16);
    const reading = givenId ? undefined : key.includes('://') ? download(host, { url: key, validate_certs }) : host.read(key);
    const [imported, file] = await Promise.all([readImported(host), reading]);
    const keys = file ? publicKeysIn(file) : [];
    const id = givenId ?? keys[0]?.id ?? fail(file ? `Not a public key: ${key}` : `Not a valid key ${key}`);
    const holders = imported.filter(({ ids }) => ids.some((one) => one.endsWith(id))).map(({ name }) => name);
    if (holders.length > 0 === (state === 'present')) return unchanged();
    if (state === 'absent')
      return change({
        async apply() {
          await host.run(['rpm', '--erase', '--allmatches', ...holders]);
        },
      });

    if (!file) fail('When importing a key, a valid file must be given');
    const has = keys.map((one) => one.fingerprint);
    const lacking = fingerprint.map((text) => text.replaceAll(' ', '').toUpperCase()).filter((one) => !has.includes(one));
    if (lacking.length > 0)
      fail(`The specified fingerprint, '${lacking.join(', ')}', does not match any key fingerprints in '${has.join(', ')}'`);
    return change({
      async apply() {
        // The bytes that were checked are the ones imported.
        const path = await scratchPath(host);
        await Promise.all([host.write(path, file), host.run(['rpm', '--import', path]), host.remove(path)]);
      },
    });
  },
});
