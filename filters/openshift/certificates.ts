import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { contains, defineFilter, type Dict, expectDict, expectEntry, expectList, iterate, str, TsibleError, type Value } from 'tsible/sdk';
import { ported } from './origin.ts';

const USER = 'oo_parse_named_certificates';

function parse(pem: string, label: string): { commonName: string | undefined; alternatives: string[] } {
  try {
    const { subject, subjectAltName } = new X509Certificate(pem);
    return { commonName: /^CN=(.*)$/m.exec(subject)?.[1], alternatives: subjectAltName?.split(', ') ?? [] };
  } catch (error) {
    throw new TsibleError(`Failed to parse ${label}.`, { cause: error });
  }
}

/** Without a CA of its own, a certificate must not take over the cluster's internal names. */
function namesOf(entry: Dict, internal: Value[]): string[] {
  const [certificate = '', key = ''] = ['certfile', 'keyfile'].map((field) => str(expectEntry(entry, field, USER)));
  if (!existsSync(certificate) || !existsSync(key)) {
    throw new TsibleError(`certificate and/or key does not exist '${certificate}', '${key}'`);
  }
  const { commonName, alternatives } = parse(readFileSync(certificate, 'utf8'), `the certificate '${certificate}'`);
  const all = new Set([commonName, ...alternatives.map((name) => /^DNS:(.*)/.exec(name)?.[1])].filter((name) => name !== undefined));
  const names = [...all].filter((name) => entry.has('cafile') || !contains(internal, name));
  if (names.length > 0) return names;
  throw new TsibleError(`The certificate '${certificate}' has no name but internal ones.`, { help: 'Give its `names` in the inventory.' });
}

export const filters = [
  defineFilter({
    ...ported(USER, 'Named certificates with their names filled in, and with the paths that they get on the masters.'),
    options: {
      named_certs_dir: { type: 'string', description: 'The folder on the masters.' },
      internal_hostnames: { description: "The cluster's own names." },
    },
    required: ['named_certs_dir', 'internal_hostnames'],
    apply: (input, { named_certs_dir: folder, internal_hostnames }) =>
      iterate(input).map((item) => {
        const entry = new Map(expectDict(item, USER));
        if (!entry.has('names')) entry.set('names', namesOf(entry, expectList(internal_hostnames, USER)));
        for (const field of ['certfile', 'keyfile', ...(entry.has('cafile') ? ['cafile'] : [])]) {
          entry.set(field, folder.replace(/(?<=[^/])$/, '/') + basename(str(expectEntry(entry, field, USER))));
        }
        return entry;
      }),
  }),
  defineFilter({
    ...ported('oo_parse_certificate_san', 'The alternative names in a PEM certificate.'),
    apply: (input) => parse(str(input), 'the certificate').alternatives.map((name) => name.replace(/^(?:DNS|IP Address):/, '')),
  }),
];
