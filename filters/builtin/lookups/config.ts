import { defineLookup, expectText, str, type TemplateContext, TsibleError, type Value } from 'tsible/sdk';
import { PLUGIN_SETTINGS, type PluginSetting } from './plugin-settings.ts';

type Found = [value: Value, origin: string];

function ownSetting(name: string, { surroundings }: TemplateContext): Found | undefined {
  const value = surroundings.setting(name);
  return value === undefined ? undefined : [value, surroundings.settingSource?.(name) ?? 'default'];
}

/** A variable wins over the environment, and that over ansible.cfg. */
function given({ variables, env, ini }: PluginSetting, context: TemplateContext): Found | undefined {
  const { surroundings } = context;
  const file = str(surroundings.setting('CONFIG_FILE') ?? '');
  const sources: [Value | undefined, string][] = [
    ...ini.map(([section, key]): [Value | undefined, string] => [surroundings.configEntry?.(section, key), file]),
    ...env.map((name): [Value | undefined, string] => [surroundings.env[name], `env: ${name}`]),
    ...variables.map((name): [Value | undefined, string] => [context.variable(name), `var: ${name}`]),
  ];
  return sources.findLast((source): source is Found => source[0] !== undefined && source[0] !== null);
}

function pluginSetting(plugin: string, name: string, context: TemplateContext): Found | undefined {
  const settings = PLUGIN_SETTINGS.get(plugin);
  if (!settings) {
    throw new TsibleError(`The config lookup does not know the ${plugin} plugin. It knows ${[...PLUGIN_SETTINGS.keys()].join(', ')}.`);
  }
  const setting = settings.get(name);
  if (!setting) return undefined;
  const found = given(setting, context);
  return found ? [setting.read(found[0]), found[1]] : [setting.fallback, 'default'];
}

export const config = defineLookup({
  name: 'config',
  summary: 'The values of settings, by the names that `tsible-config list` shows.',
  exact: true,
  openEnded: true,
  options: {
    on_missing: { type: 'string', enum: ['error', 'warn', 'skip'], default: 'error', description: 'What an unknown name does.' },
    plugin_type: { type: 'string', description: 'The kind of plugin whose settings are meant: connection, shell or become.' },
    plugin_name: { type: 'string', description: 'That plugin: ssh, sh or sudo.' },
    show_origin: { type: 'boolean', default: false, description: 'Give each value together with where it was set.' },
  },
  run(terms, { on_missing, plugin_type, plugin_name, show_origin }, context) {
    if (!plugin_type !== !plugin_name) throw new TsibleError('Both plugin_type and plugin_name are required, or neither.');
    const plugin = plugin_name && `${plugin_name.replace(/^ansible\.(?:builtin|legacy)\./, '')} ${plugin_type}`;
    return terms.flatMap((term) => {
      const name = expectText(term, "The 'config' lookup");
      const found = plugin ? pluginSetting(plugin, name, context) : ownSetting(name, context);
      if (found) return [show_origin ? found : found[0]];
      const problem = `No config definition exists for '${name}'.`;
      if (on_missing === 'error') throw new TsibleError(problem);
      if (on_missing === 'warn') context.surroundings.warn(`Skipping ${name}: ${problem}`);
      return [];
    });
  },
});
