import { basename, join } from 'node:path/posix';
import type { Host } from '../../host/host.ts';
import { str } from '../../values/text.ts';
import type { Dict } from '../../values/value.ts';

/** These are handed a file that the action plugin has already put on the host. */
const TAKE_HOST_FILES = new Set(['copy', 'unarchive', 'assemble']);

/**
 * In Ansible, an action plugin does a task's work on the controller and calls a module for the rest, with private options.
 * A bundled module is both halves in one, so it is told the same thing in its public options.
 */
export async function forBundledModule(name: string, given: Dict, host: Host): Promise<{ name: string; args: Dict }> {
  const args: Dict = new Map([...given].filter(([key]) => !str(key).startsWith('_') && !(name === 'stat' && key === 'get_size')));
  if (name === 'command' || name === 'shell') {
    if (given.get('_raw_params')) args.set('cmd', given.get('_raw_params')!);
    return { name: given.get('_uses_shell') ? 'shell' : name, args };
  }
  if (TAKE_HOST_FILES.has(name) && args.get('src') && args.get('copy') === undefined) args.set('remote_src', true);
  const original = given.get('_original_basename');
  const key = ['dest', 'path'].find((one) => args.get(one));
  if (original && key !== undefined && args.get('state') !== 'absent') {
    const path = await host.expandPath(str(args.get(key)!));
    const isFolder = path.endsWith('/') || (await host.stat(path, { follow: true }))?.type === 'directory';
    if (isFolder) args.set(key, join(path, name === 'copy' ? str(original) : basename(str(original))));
  }
  return { name, args };
}
