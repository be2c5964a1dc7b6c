import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { TsibleError } from '../errors/errors.ts';
import type { Templar } from '../template/templar.ts';
import { type Plain, toPlain } from '../values/plain.ts';
import { str } from '../values/text.ts';
import { authored, OMIT } from '../values/value.ts';
import type { ProjectOptions } from './options.ts';
import { withProject } from './with-project.ts';

export interface TemplateOptions extends Omit<ProjectOptions, 'extraVars'> {
  /** The inventory host whose variables the template also sees. */
  readonly host?: string;
}

function withTemplar<T>(extraVars: object, options: TemplateOptions, use: (templar: Templar, cwd: string) => T): Promise<T> {
  const unread =
    options.host === undefined ? { DEFAULT_HOST_LIST: [], INVENTORY_UNPARSED_WARNING: false, INVENTORY_UNPARSED_IS_FAILED: false } : {};
  return withProject({ ...options, extraVars, settings: { ...unread, ...options.settings } }, (project) => {
    const host = options.host === undefined ? undefined : project.inventory.host(options.host);
    if (options.host !== undefined && !host) throw new TsibleError(`The host '${options.host}' is not in the inventory.`);
    return use(project.templar(project.variables.scope({ directory: project.directory, host })), project.config.cwd);
  });
}

/** Renders text as a playbook's value: a lone expression keeps its type, and `omit` gives nothing. */
export function renderTemplate(template: string, variables: object = {}, options: TemplateOptions = {}): Promise<Plain | undefined> {
  return withTemplar(variables, options, (templar) => {
    const value = templar.resolve(authored(template, { file: '<template>' }));
    return value === OMIT ? undefined : toPlain(value);
  });
}

/** Renders a file as the `template` module does. */
export function renderTemplateFile(path: string, variables: object = {}, options: TemplateOptions = {}): Promise<string> {
  return withTemplar(variables, options, (templar, cwd) => {
    const file = resolve(cwd, path);
    if (!existsSync(file)) throw new TsibleError(`The template ${file} could not be found.`);
    return str(templar.renderFile(file) ?? '');
  });
}
