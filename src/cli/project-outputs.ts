import type { Config } from '../config/config.ts';
import { playbookDirectories } from '../engine/project.ts';
import type { RunOptions } from '../engine/run-options.ts';
import type { OutputChoice } from '../output/outputs.ts';
import { Registry } from '../plugins/registry.ts';

/** Finds a project's own outputs. They open before the run does, so those in roles are not among them. */
export function outputsOf(options: RunOptions, config: Config): OutputChoice['plugin'] {
  const registry = new Registry({ config, plugins: options.plugins, warn() {}, message() {} });
  for (const directory of playbookDirectories(options, config)) registry.addDirectory(directory, 'playbook');
  return async (name) => {
    const plugin = registry.output(name);
    return plugin && (await import('../output/output-adapter.ts')).outputDefinitionOf(plugin);
  };
}
