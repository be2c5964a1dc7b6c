import { OptionsError } from '../errors/errors.ts';
import { toBoolean } from '../values/convert.ts';
import { parseJson } from '../values/json.ts';
import { isDict, type Value } from '../values/value.ts';
import { basicAuthorization, download, httpFailure, isHttp, type Request, request } from './http.ts';
import { listAt, mapAt, textAt } from './records.ts';
import type { Session } from './session.ts';

const MOST_PAGES = 1000;

/** One Galaxy server: an address, or the name of a `[galaxy_server.NAME]` section. */
export class Server {
  readonly url: string;
  readonly #session: Session;
  readonly #setting: (key: string) => string | undefined;
  #credentials: Promise<string | undefined> | undefined;
  #apis: Promise<Map<Value, string>> | undefined;

  constructor(session: Session, name: string, token?: string) {
    this.#session = session;
    this.#setting = (key) => (key === 'token' ? token : undefined) ?? setting(session, name, key);
    const url = isHttp(name) ? name : this.#setting('url');
    if (!url || !isHttp(url) || !URL.canParse(url)) {
      throw new OptionsError(`The Galaxy server '${name}' is neither an HTTP address nor a [galaxy_server.NAME] section with a 'url'.`);
    }
    this.url = url.replace(/\/*$/, '/');
  }

  /** The address of the first of these API versions that the server has. */
  async api(...versions: string[]): Promise<string | undefined> {
    const apis = await (this.#apis ??= this.#discover());
    return versions.map((version) => apis.get(version)).find(Boolean);
  }

  /** A JSON reply; nothing if there is no such thing. */
  async get(address: string): Promise<Value | undefined> {
    return request(this.#session, address, await this.#options(address), async (answer) => {
      if (answer.status === 404) return undefined;
      if (!answer.ok) throw httpFailure(address, `HTTP ${answer.status} ${answer.statusText}`);
      return answer.headers.get('content-type')?.includes('html') ? undefined : parseJson(await answer.text());
    });
  }

  /** The entries on all pages of a listing. Each version of the API names the entries and the next page in its own way. */
  async all(first: string): Promise<Value[]> {
    const entries: Value[] = [];
    let address: string | undefined = first;
    for (let pages = 0; address; pages++) {
      if (pages === MOST_PAGES) throw httpFailure(first, `it has more than ${MOST_PAGES} pages.`);
      const page = await this.get(address);
      if (page === undefined && pages > 0) throw httpFailure(address, 'this page of the listing is missing.');
      entries.push(...listAt(page, 'data'), ...listAt(page, 'results'));
      const next = textAt(page, 'links', 'next') ?? textAt(page, 'next_link') ?? textAt(page, 'next');
      address = next && new URL(next, address).href;
    }
    return entries;
  }

  async download(link: string, sha256?: string): Promise<string> {
    const address = new URL(link, this.url).href;
    return download(this.#session, address, await this.#options(address), sha256);
  }

  async #discover(): Promise<Map<Value, string>> {
    for (const root of /\/api\//.test(this.url) ? [this.url] : [`${this.url}api/`, this.url]) {
      const reply = await this.get(root);
      if (!isDict(reply) || !reply.has('available_versions')) continue;
      const versions = mapAt(reply, 'available_versions');
      return new Map(
        [...versions].map(([version, path]) => [version, new URL(typeof path === 'string' ? path : '', root).href.replace(/\/*$/, '/')]),
      );
    }
    throw httpFailure(this.url, 'there is no Galaxy API at this address.');
  }

  #transport(): Request {
    const [validate, timeout] = [this.#setting('validate_certs'), this.#setting('timeout')];
    return { ignoreCerts: validate ? toBoolean(validate) === false : undefined, timeout: Number(timeout) || undefined };
  }

  /** A reply may point anywhere, so the credentials go only to the server's own origin. */
  async #options(address: string): Promise<Request> {
    if (new URL(address).origin !== new URL(this.url).origin) return this.#transport();
    return { ...this.#transport(), authorization: await (this.#credentials ??= this.#signIn()) };
  }

  async #signIn(): Promise<string | undefined> {
    const [username, token, issuer] = ['username', 'token', 'auth_url'].map(this.#setting);
    if (username) return basicAuthorization(username, this.#setting('password') ?? '');
    if (!token || !issuer) return token && `Token ${token}`;
    const form = { grant_type: 'refresh_token', client_id: this.#setting('client_id') ?? 'cloud-services', refresh_token: token };
    return request(this.#session, issuer, { ...this.#transport(), form }, async (answer) => {
      if (!answer.ok) throw httpFailure(issuer, `HTTP ${answer.status} ${answer.statusText}`);
      return `Bearer ${textAt(parseJson(await answer.text()), 'access_token')}`;
    });
  }
}

function setting({ config }: Session, name: string, key: string): string | undefined {
  return config.option(`galaxy_server.${name}`, key, `ANSIBLE_GALAXY_SERVER_${name}_${key}`.toUpperCase());
}

/** The servers to ask, in order. A requirement's own `source` replaces them. */
export class Servers {
  readonly #session: Session;
  readonly #made = new Map<string, Server>();

  constructor(session: Session) {
    this.#session = session;
  }

  for(source?: string): Server[] {
    const { config, flags } = this.#session;
    const listed = config.get('GALAXY_SERVER_LIST') ?? [];
    const usual = flags.server ? [flags.server] : listed.length > 0 ? listed : [config.get('GALAXY_SERVER')];
    const bare = (url: string | undefined) => url?.replace(/\/+$/, '');
    return (source ? [source] : usual).map((given) => {
      const name = listed.find((section) => bare(setting(this.#session, section, 'url')) === bare(given)) ?? given;
      const token = usual.length === 1 && usual[0] === given ? flags.token : undefined;
      const server = this.#made.get(name) ?? new Server(this.#session, name, token);
      this.#made.set(name, server);
      return server;
    });
  }
}
