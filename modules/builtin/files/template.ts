import { join, dirname } from 'node:path';
import { codecFor, defineModule, dict, str } from 'tsible/sdk';
import { planContent } from './copying/from-controller.ts';
import { copyReturns, destinationOptions } from './copying/options.ts';
import { findSource } from './copying/sources.ts';
import { reject } from './failures.ts';

export default defineModule({
  name: 'template',
  summary: 'Render a Jinja template and copy the result to the host.',
  options: {
    src: { type: 'string', description: 'The template, on the controller.' },
    newline_sequence: { type: 'string', default: '\n', description: 'The line ending to write: `\\n`, `\\r` or `\\r\\n`.' },
    block_start_string: { type: 'string', default: '{%', description: 'What opens a statement.' },
    block_end_string: { type: 'string', default: '%}', description: 'What closes a statement.' },
    variable_start_string: { type: 'string', default: '{{', description: 'What opens an expression.' },
    variable_end_string: { type: 'string', default: '}}', description: 'What closes an expression.' },
    comment_start_string: { type: 'string', default: '{#', description: 'What opens a comment.' },
    comment_end_string: { type: 'string', default: '#}', description: 'What closes a comment.' },
    trim_blocks: { type: 'boolean', default: true, description: 'Drop the newline that follows a statement.' },
    lstrip_blocks: { type: 'boolean', default: false, description: 'Drop the indentation before a statement.' },
    output_encoding: { type: 'string', default: 'utf-8', description: 'The encoding to write.' },
    remote_src: { type: 'boolean', default: false, description: 'Must be false: a template is always on the controller.' },
    local_follow: { type: 'boolean', description: 'Has no effect on a single file.' },
    ...destinationOptions,
  },
  required: ['src', 'dest'],
  returns: copyReturns,
  examples: '- template:\n    src: nginx.conf.j2\n    dest: /etc/nginx/nginx.conf\n    validate: nginx -t -c %s',

  async plan(context) {
    const { args, task } = context;
    const newline = args.newline_sequence.replace('\\r', '\r').replace('\\n', '\n');
    if (!['\n', '\r', '\r\n'].includes(newline)) reject('newline_sequence needs to be one of: \\n, \\r or \\r\\n');
    if (args.remote_src && context.host.connection !== 'local') reject('A template cannot be read from the host: leave out remote_src.');
    const path = findSource(task, 'templates', args.src);
    const { block_start_string, block_end_string, variable_start_string, variable_end_string, trim_blocks, lstrip_blocks } = args;
    const rendered = task.templates.renderFile(path, {
      syntax: {
        block_start_string,
        block_end_string,
        variable_start_string,
        variable_end_string,
        trim_blocks,
        lstrip_blocks,
        comment_start_string: args.comment_start_string,
        comment_end_string: args.comment_end_string,
        newline_sequence: newline,
      },
      variables: dict({ template_path: args.src, template_destpath: task.given.get('dest') ?? args.dest }),
      searchPath: [...task.searchPath, task.baseDirectory, dirname(path)].flatMap((folder) => [join(folder, 'templates'), folder]),
    });
    const codec = await codecFor(args.output_encoding);
    return planContent(context, codec.encode(rendered === null ? '' : str(rendered)), path);
  },
});
