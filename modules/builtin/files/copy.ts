import { defineModule, fail, formatJson, isDict, str, type Value } from 'tsible/sdk';
import { planContent, planFromController } from './copying/from-controller.ts';
import { copyReturns, destinationOptions } from './copying/options.ts';
import { planWithinHost } from './copying/within-host.ts';

function bytesOf(content: Value): string | Uint8Array {
  if (typeof content === 'string' || content instanceof Uint8Array) return content;
  return isDict(content) || Array.isArray(content) ? formatJson(content) : str(content);
}

export default defineModule({
  name: 'copy',
  summary: 'Copy a file, a folder or some text to the host.',
  options: {
    src: { type: 'string', description: 'The file or folder to copy. A folder that ends in a slash stands for what it holds.' },
    content: { exact: true, unlogged: true, description: 'The text to write, instead of `src`. A list or dict is written as JSON.' },
    remote_src: { type: 'boolean', default: false, description: '`src` is on the host, not on the controller.' },
    local_follow: { type: 'boolean', description: 'Copy what links in `src` lead to. That is the default, except with `remote_src`.' },
    ...destinationOptions,
  },
  returns: copyReturns,
  examples: "- copy:\n    src: motd\n    dest: /etc/motd\n    mode: '0644'",

  async plan({ args, host, task }) {
    const { src, content, dest, remote_src: inHost, local_follow: localFollow } = args;
    const given = content !== undefined && content !== null;
    if (!dest) fail('dest is required');
    const context = { host, task, args: { ...args, dest } };
    if (src && given) fail('src and content are mutually exclusive');
    if (given) return planContent(context, bytesOf(content));
    if (!src) fail('src (or content) is required');
    if (inHost) return planWithinHost(context, await host.expandPath(src), localFollow ?? false);
    return planFromController(context, src, localFollow ?? true);
  },
});
