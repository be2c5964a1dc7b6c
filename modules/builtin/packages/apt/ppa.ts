import { fail, type Host, isDict, parseJson, str } from 'tsible/sdk';
import { download } from '../../network/http/fetch.ts';
import { dearmor, publicKeysIn } from '../family/openpgp.ts';

/** A Launchpad archive, written `ppa:owner/name`. */
export class Ppa {
  private readonly owner: string;
  private readonly name: string;

  constructor(repo: string) {
    const [, owner = '', name = 'ppa'] =
      /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?\/?$/.exec(repo.trim()) ?? fail(`Invalid repository string: ${repo}`);
    this.owner = owner;
    this.name = name;
  }

  source(codename: string): string {
    return `deb https://ppa.launchpadcontent.net/${this.owner}/${this.name}/ubuntu ${codename} main`;
  }

  /** Has apt trust the key that Launchpad vouches for, and no other that the key server may send along. */
  async trust(host: Host, validate_certs: boolean): Promise<void> {
    const url = `https://api.launchpad.net/1.0/~${this.owner}/+archive/${this.name}`;
    const about = parseJson((await download(host, { url, validate_certs, headers: new Map([['Accept', 'application/json']]) })).toString());
    const fingerprint = isDict(about) ? str(about.get('signing_key_fingerprint') ?? '') : '';
    const lookup = `https://keyserver.ubuntu.com/pks/lookup?op=get&options=mr&search=0x${encodeURIComponent(fingerprint)}`;
    const key = await download(host, { url: lookup, validate_certs });
    const primaries = publicKeysIn(key).filter(({ primary }) => primary);
    if (primaries.length === 0 || primaries.some((one) => one.fingerprint !== fingerprint))
      fail(`Unable to get required signing key ${fingerprint}`);
    await host.write(`/etc/apt/trusted.gpg.d/${`${this.owner}-${this.name}`.replaceAll(/[.+]/g, '_')}.gpg`, dearmor(key), { mode: 0o644 });
  }
}
