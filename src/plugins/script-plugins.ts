import { readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { createJiti, Jiti } from 'jiti';
import type { Config } from '../config/config.ts';
import { messageOf, OptionsError, TsibleError } from '../errors/errors.ts';
import * as sdk from '../sdk/index.ts';
import { blame, blaming } from './blame.ts';
import type { Definition, Kind } from './find/located.ts';

interface Packaged {
  readonly file: string;
  readonly plugin: Definition;
}

function isDefinition(value: unknown): value is Definition {
  return typeof value === 'object' && value !== null && 'kind' in value && 'name' in value;
}

/** Plugins may be exported one by one, or in arrays. */
function definitionsIn(exported: unknown): Definition[] {
  const values: unknown[] = typeof exported === 'object' && exported !== null ? Object.values(exported) : [];
  return [...new Set([exported, ...values].flat().filter(isDefinition))];
}

/** Loads the plugins that a project has written in TypeScript or JavaScript. */
export class ScriptPlugins {
  readonly #config: Config;
  readonly #loaded = new Map<string, Definition[]>();
  #jiti: Jiti | undefined;
  #packaged: Packaged[] | undefined;

  constructor(config: Config) {
    this.#config = config;
  }

  all(kind: Kind, file: string): Definition[] {
    return this.#load(file).filter((plugin) => plugin.kind === kind);
  }

  /** The plugin that a file is named for. */
  only(kind: Kind, file: string, name: string): Definition {
    const plugins = this.all(kind, file);
    const plugin = plugins.find((one) => one.name === name) ?? plugins[0];
    if (plugin) return plugin;
    const help = `Export what define${kind[0]!.toUpperCase()}${kind.slice(1)}() from 'tsible/sdk' returns.`;
    throw new TsibleError(`The file exports no ${kind}.`, { origin: { file }, help });
  }

  /** What the npm packages named in the configuration export. */
  inPackages(kind: Kind): Packaged[] {
    this.#packaged ??= this.#config.get('PLUGIN_PACKAGES').flatMap((name) => {
      const file = this.#entryOf(name);
      return this.#load(file).map((plugin) => ({ file, plugin }));
    });
    return this.#packaged.filter(({ plugin }) => plugin.kind === kind);
  }

  #entryOf(name: string): string {
    const { file, cwd } = this.#config;
    const folders = [...(file ? [dirname(file)] : []), cwd, import.meta.dirname];
    for (const folder of folders) {
      const url = this.#loader().esmResolve(name, { parentURL: join(folder, 'index.js'), try: true });
      if (url) return url.startsWith('file:') ? decodeURIComponent(new URL(url).pathname) : url;
    }
    const message = `The plugin package '${name}' (${this.#config.source('PLUGIN_PACKAGES')}) was not found.`;
    throw new OptionsError(message, { help: `Install it with: npm install ${name}` });
  }

  #loader(): Jiti {
    const jiti = createRequire(import.meta.url)('jiti') as { createJiti: typeof createJiti };
    return (this.#jiti ??= jiti.createJiti(import.meta.url, {
      virtualModules: { 'tsible/sdk': sdk },
      // Its default is below /tmp, where another user could leave code for us to run.
      fsCache: join(this.#config.get('ANSIBLE_HOME'), 'tsible', 'scripts'),
      moduleCache: false,
      interopDefault: false,
      tryNative: false,
    }));
  }

  #load(file: string): Definition[] {
    let plugins = this.#loaded.get(file);
    if (plugins) return plugins;
    const filename = realpathSync(file);
    try {
      // Node's own loader would not know where `tsible/sdk` is.
      const exported = this.#loader().evalModule(readFileSync(filename, 'utf8'), { filename, forceTranspile: true });
      plugins = definitionsIn(exported).map((plugin) => blaming(plugin, filename));
    } catch (error) {
      const [, cause, where, line, column] = /^\w*ParseError: (.*?)\s+(\/[^\n]*):(\d+):(\d+)/s.exec(messageOf(error)) ?? [];
      const origin = { file: where ?? filename, line: Number(line), column: Number(column) + 1 };
      throw cause ? new TsibleError(`The plugin cannot be loaded: ${cause}`, { origin }) : blame(error, filename);
    }
    this.#loaded.set(file, plugins);
    return plugins;
  }
}
