import { defineModule, fail, messageOf, UnreachableError, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'slurp',
  summary: 'Read a file from the host, in base64.',
  options: {
    src: { type: 'string', format: 'path', aliases: ['path'], description: 'The file to read.' },
  },
  required: ['src'],
  returns: { content: "The file's bytes, in base64.", encoding: 'Always `base64`.', source: 'The path that was read.' },
  examples: '- slurp:\n    src: /etc/machine-id\n  register: machine',

  async plan({ args: { src }, host }) {
    const bytes = await host.read(src).catch((error: unknown) => {
      if (error instanceof UnreachableError) throw error;
      if (messageOf(error).endsWith('Is a directory')) fail(`Source is a directory and must be a file: ${src}`);
      if (messageOf(error).endsWith('Permission denied')) fail(`File is not readable: ${src}`);
      throw error;
    });
    if (!bytes) fail(`File not found: ${src}`);
    return unchanged({ content: bytes.toString('base64'), source: src, encoding: 'base64' });
  },
});
