import type { Config } from '../config/config.ts';
import { diagnose, OptionsError } from '../errors/errors.ts';
import { checkOptions } from '../plugins/plugin-options.ts';
import type { OutputPlugin } from '../sdk/output.ts';
import { dict } from '../values/value.ts';
import type { OutputDefinition } from './output.ts';
import { plainEvent } from './plain-event.ts';

async function configuredOptions(plugin: OutputPlugin, config: Config): Promise<never> {
  const section = `callback_${plugin.name}`;
  const setting = (key: string) => config.option(section, key, `ansible_${section}_${key}`.toUpperCase());
  const given = dict(Object.fromEntries(Object.keys(plugin.options ?? {}).map((key) => [key, setting(key)])));
  try {
    return (await checkOptions(plugin, given)) as never;
  } catch (cause) {
    throw new OptionsError(`The settings under [${section}] do not fit.`, { cause });
  }
}

/** An output plugin as an entry of the table of outputs. */
export function outputDefinitionOf(plugin: OutputPlugin): OutputDefinition {
  return {
    kind: plugin.stdout ? 'stdout' : 'extra',
    async create({ config, display, check }) {
      const args = await configuredOptions(plugin, config);
      const listener = await plugin.start({ args, checkMode: check, verbosity: display.verbosity, print: (text) => display.line(text) });
      const pending = new Set<Promise<void>>();
      // A fault in reporting must not leave hosts half changed.
      const attempt = async (action: () => void | Promise<void>) => {
        try {
          await action();
        } catch (error) {
          display.warning({ message: `The output '${plugin.name}' failed.`, cause: diagnose(error) });
        }
      };
      return {
        handle(event) {
          const handled: Promise<void> = attempt(() => listener.handle(plainEvent(event))).then(() => void pending.delete(handled));
          pending.add(handled);
        },
        async close() {
          await Promise.all(pending);
          await attempt(() => listener.close?.());
        },
      };
    },
  };
}
