import { CHILD_DESCRIPTORS, openChild, underTerminal } from './child-channel.ts';
import type { Transport } from './transport.ts';

export function localTransport(cwd: string, env: NodeJS.ProcessEnv): Transport {
  return {
    descriptors: CHILD_DESCRIPTORS,
    open: (argv, options) => openChild(options?.terminal ? underTerminal(argv) : argv, { cwd, env }),
    close() {},
  };
}
