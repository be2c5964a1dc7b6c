import { randomBytes, randomInt } from 'node:crypto';
import { defineFilter, dict, expectText, formatJson, iterate, repeatText, splitLines, str, toIndex, TsibleError, within } from 'tsible/sdk';
import { ported } from './origin.ts';

export const filters = [
  defineFilter({
    ...ported('to_padded_yaml', 'Block YAML on lines of its own, indented to sit inside another document.'),
    openEnded: true,
    options: {
      level: { type: 'integer', default: 0, description: 'How many levels to indent by.' },
      indent: { type: 'integer', default: 2, description: 'Spaces for each level.' },
    },
    apply(input, { level, indent, keywords }, context) {
      if (input === null || input === '') return '';
      const yaml = context.filter('ansible.builtin.to_nice_yaml', input, [], new Map([...dict({ indent: BigInt(indent) }), ...keywords]));
      return splitLines(str(yaml))
        .map((line) => `\n${repeatText(' ', level * indent)}${line}`)
        .join('');
    },
  }),
  defineFilter({
    ...ported('oo_l_of_d_to_csv', 'Each item as JSON, joined by commas.'),
    apply: (input) =>
      iterate(input)
        .map((item) => formatJson(item))
        .join(','),
  }),
  defineFilter({
    ...ported('oo_generate_secret', 'So many random bytes, as Base64.'),
    apply: (input) => randomBytes(within('items in a list', toIndex(input))).toString('base64'),
  }),
  defineFilter({
    ...ported('oo_random_word', 'Random text of this length.'),
    options: {
      source: {
        type: 'string',
        default: 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789',
        description: 'The characters to draw from.',
      },
    },
    apply(input, { source }) {
      const alphabet = Array.from(source);
      return Array.from({ length: within('items in a list', toIndex(input)) }, () => alphabet[randomInt(alphabet.length)]).join('');
    },
  }),
  defineFilter({
    ...ported('oo_image_tag_to_rpm_version', 'The package version in an image tag such as v3.11.1-2.'),
    options: { include_dash: { type: 'boolean', default: false, description: 'Begin with a dash, to follow a package name.' } },
    apply(input, { include_dash }) {
      const version = expectText(input, 'oo_image_tag_to_rpm_version').replace(/^v([^-]*).*/s, '$1');
      return include_dash ? version.replace(/^(?=[^-])/, '-') : version;
    },
  }),
  defineFilter({
    ...ported('oo_hostname_from_url', 'The host and port of a URL; a bare name is left as it is.'),
    apply: (input, _args, context) =>
      context.filter('ansible.builtin.urlsplit', input, ['netloc']) || context.filter('ansible.builtin.urlsplit', input, ['path']),
  }),
  defineFilter({
    ...ported('oo_etcd_host_urls', 'The etcd URL of each host.'),
    options: {
      use_ssl: { type: 'boolean', default: true, description: 'Use https.' },
      port: { type: 'string', default: '2379', description: 'The port.' },
    },
    apply: (input, { use_ssl, port }) => iterate(input).map((host) => `${use_ssl ? 'https' : 'http'}://${str(host)}:${port}`),
  }),
  defineFilter({
    ...ported('oo_oreg_image', 'An image name with its registry replaced by that of oreg_url.'),
    options: { oreg_url: { type: 'string', description: "The image pattern, or the word 'None'." } },
    required: ['oreg_url'],
    apply(input, { oreg_url }) {
      if (oreg_url === 'None') return input;
      const parts = oreg_url.split('/');
      if (parts.length < 2) throw new TsibleError(`oreg_url malformed: ${oreg_url}`);
      const registry = parts.slice(0, Math.max(1, parts.length - 2)).join('/');
      if (!registry.includes('.')) return input;
      const [, namespace, image] = expectText(input, 'oo_oreg_image').split('/');
      if (image === undefined) throw new TsibleError(`The default image '${str(input)}' must name a registry, a namespace and an image.`);
      return `${registry}/${namespace}/${image}`;
    },
  }),
];
