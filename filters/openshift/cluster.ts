import {
  defineFilter,
  dict,
  type Dict,
  expectDict,
  expectEntry,
  type Filter,
  iterate,
  str,
  toBoolean,
  TsibleError,
  type Value,
} from 'tsible/sdk';
import { ported } from './origin.ts';

/** `describe` gives the settings of one balanced service: the API, and Nuage's monitor if that is used. */
function balancerFilter(name: string, summary: string, describe: (service: string, port: string, masters: Value) => Dict): Filter {
  return defineFilter({
    ...ported(name, summary),
    options: {
      servers_hostvars: { description: "The masters' variables." },
      use_nuage: { default: false, description: "Also balance Nuage's monitor." },
      nuage_rest_port: { type: 'string', description: "That monitor's port." },
    },
    required: ['servers_hostvars'],
    apply(apiPort, { servers_hostvars: masters, use_nuage, nuage_rest_port: nuagePort }) {
      const useNuage = toBoolean(use_nuage);
      if (useNuage === undefined) throw new TsibleError(`use_nuage must be true or false, not '${str(use_nuage)}'.`);
      const api = describe('atomic-openshift-api', str(apiPort), masters);
      return useNuage && nuagePort !== undefined ? [api, describe('nuage-monitor', nuagePort, masters)] : [api];
    },
  });
}

function server(master: Value, index: number, port: string): Dict {
  const address = ['openshift', 'common', 'ip'].reduce((value, key) => expectEntry(value, key, 'oo_loadbalancer_backends'), master);
  return dict({ name: `master${index}`, address: `${str(address)}:${port}`, opts: 'check' });
}

function withStandardPasswordFile(identity: Dict): Dict {
  const provider = identity.get('provider');
  if (provider === undefined || expectEntry(provider, 'kind', 'mutate_htpass_provider') !== 'HTPasswdPasswordIdentityProvider') {
    return identity;
  }
  const settings = new Map(expectDict(provider, 'mutate_htpass_provider'));
  for (const spelling of ['filename', 'fileName', 'file_name']) settings.delete(spelling);
  return new Map(identity).set('provider', settings.set('file', '/etc/origin/master/htpasswd'));
}

export const filters = [
  balancerFilter('oo_loadbalancer_frontends', "HAProxy's frontends for the API port.", (name, port) =>
    dict({ name, mode: 'tcp', options: ['tcplog'], binds: [`*:${port}`], default_backend: name }),
  ),
  balancerFilter('oo_loadbalancer_backends', "HAProxy's backends for the API port.", (name, port, masters) =>
    dict({
      name,
      mode: 'tcp',
      option: 'tcplog',
      balance: 'source',
      servers: iterate(masters).map((master, index) => server(master, index, port)),
    }),
  ),
  defineFilter({
    ...ported('oo_filter_sa_secrets', "The name of a service account's token secret, or None."),
    options: { secret_hint: { type: 'string', default: '-token-', description: 'What the name contains.' } },
    apply: (input, { secret_hint }) =>
      iterate(input)
        .map((secret) => expectEntry(secret, 'name', 'oo_filter_sa_secrets'))
        .find((name) => str(name).includes(secret_hint)) ?? null,
  }),
  defineFilter({
    ...ported('mutate_htpass_provider', 'Identity providers, with any htpasswd one reading the standard file.'),
    apply: (input) => iterate(input).map((identity) => withStandardPasswordFile(expectDict(identity, 'mutate_htpass_provider'))),
  }),
];
