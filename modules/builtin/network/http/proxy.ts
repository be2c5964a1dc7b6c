import { fail } from 'tsible/sdk';

/** The proxy that the host's environment names for a URL, by Python's rules: lower case wins, and `no_proxy` lists suffixes. */
export function proxyFor(url: URL, environment: ReadonlyMap<string, string>): URL | undefined {
  const setting = (name: string) => environment.get(name) ?? environment.get(name.toUpperCase()) ?? '';
  const variable = `${url.protocol.slice(0, -1)}_proxy`;
  const [proxy, exceptions] = [setting(variable), setting('no_proxy')];
  const suffixes = exceptions
    .split(',')
    .map((name) => name.trim().replace(/^\.+/, '').toLowerCase())
    .filter(Boolean);
  const excepted = [url.hostname, url.host].some((name) => suffixes.some((suffix) => `.${name}`.endsWith(`.${suffix}`)));
  if (!proxy || exceptions === '*' || excepted) return undefined;
  return URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`) ?? fail(`The variable ${variable} does not hold a URL.`);
}
