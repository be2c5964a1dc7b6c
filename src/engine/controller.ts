import { existsSync } from 'node:fs';
import { isSettingName } from '../config/settings.ts';
import type { Origin } from '../errors/errors.ts';
import { candidatesFor, searchPathOf } from '../playbook/find-file.ts';
import type { Surroundings } from '../template/contracts.ts';
import type { Value } from '../values/value.ts';
import type { Standpoint } from '../variables/scope.ts';
import type { Project } from './project.ts';

/** The controller's files and settings, as seen from one place in a playbook. */
export class Controller implements Surroundings {
  readonly #project: Project;
  readonly #standpoint: Standpoint;
  beforeLookup: ((name: string) => void) | undefined;
  beforeEffect: (() => void) | undefined;

  constructor(project: Project, standpoint: Standpoint) {
    this.#project = project;
    this.#standpoint = standpoint;
  }

  get searchPath(): readonly string[] {
    return searchPathOf(this.#standpoint.task, this.baseDirectory);
  }

  get baseDirectory(): string {
    return this.#standpoint.directory;
  }

  get ignoresErrors(): boolean {
    return this.#standpoint.task?.keywords.get('ignore_errors')?.value === true;
  }

  get cwd(): string {
    return this.#project.config.cwd;
  }

  get env(): Surroundings['env'] {
    return this.#project.config.env;
  }

  candidates(subfolder: string, name: string): string[] {
    return candidatesFor(this.searchPath, subfolder, name);
  }

  findFile(subfolder: string, name: string): string | undefined {
    return this.candidates(subfolder, name).find((path) => existsSync(path));
  }

  readFile(path: string): Buffer {
    return this.#project.loader.readFile(path);
  }

  setting(name: string): Value | undefined {
    return this.#project.config.value(name);
  }

  settingSource(name: string): string | undefined {
    return isSettingName(name) ? this.#project.config.source(name) : undefined;
  }

  configEntry(section: string, key: string): string | undefined {
    return this.#project.config.option(section, key);
  }

  matchHosts(pattern: string): string[] {
    return this.#project.inventory.match(pattern, { ignoreLimit: true }).map((host) => host.name);
  }

  markSecret(text: string): void {
    this.#project.reporter.secrets.add(text);
  }

  warn(message: string, origin?: Origin): void {
    this.beforeEffect?.();
    this.#project.reporter.warn({ message, ...(origin && { origin }) });
  }
}
