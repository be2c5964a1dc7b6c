import { defineModule, fail, operand, TaskFailure, unchanged } from 'tsible/sdk';
import { EXPLAIN_ABSENCE, reasonIn } from './absence.ts';

function refuse(src: string, reason: string | undefined): never {
  if (reason === 'Is a directory') fail(`Source is a directory and must be a file: ${src}`);
  if (reason === 'Permission denied') fail(`File is not readable: ${src}`);
  return fail(reason ? `Unable to slurp file: ${src}: ${reason}` : `File not found: ${src}`);
}

export default defineModule({
  name: 'slurp',
  summary: 'Read a file from the host, in base64.',
  options: { src: { type: 'string', format: 'path', aliases: ['path'], description: 'The file to read.' } },
  required: ['src'],
  returns: { content: "The file's bytes, in base64.", encoding: 'Always `base64`.', source: 'The path that was read.' },
  examples: '- slurp:\n    src: /etc/machine-id\n  register: machine',

  async plan({ args: { src }, host }) {
    const bytes = await host.read(src).catch((error: unknown) => {
      if (!(error instanceof TaskFailure)) throw error;
      return refuse(src, error.message.split(': ').at(-1));
    });
    if (!bytes) refuse(src, reasonIn((await host.script(`p=$1\n${EXPLAIN_ABSENCE}`, [operand(src)])).stdout));
    return unchanged({ content: bytes.toString('base64'), source: src, encoding: 'base64' });
  },
});
