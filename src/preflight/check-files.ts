import { readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import { inspectPath } from '../config/paths.ts';
import type { Controller } from '../engine/controller.ts';
import type { Origin } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { splitArguments } from '../playbook/key-value.ts';
import { toBoolean } from '../values/convert.ts';
import { originOf } from '../values/origins.ts';
import { str } from '../values/text.ts';
import { type Dict, isDict, TemplateText, type Value } from '../values/value.ts';
import type { Findings } from './findings.ts';
import type { Placed } from './outline.ts';
import { plainNames } from './plain-names.ts';

interface Source {
  readonly options: readonly string[];
  readonly subfolder: string;
  /** Whether the task's other options leave the file on the controller. */
  readonly isLocal?: (flag: (name: string, fallback: boolean) => boolean | undefined) => boolean;
}

const SOURCES = new Map<string, Source>([
  ['ansible.builtin.template', { options: ['src'], subfolder: 'templates' }],
  ['ansible.builtin.copy', { options: ['src'], subfolder: 'files', isLocal: (flag) => flag('remote_src', false) === false }],
  [
    'ansible.builtin.unarchive',
    { options: ['src'], subfolder: 'files', isLocal: (flag) => flag('remote_src', false) === false && flag('copy', true) === true },
  ],
  ['ansible.builtin.assemble', { options: ['src'], subfolder: 'files', isLocal: (flag) => flag('remote_src', true) === false }],
  ['ansible.builtin.script', { options: ['cmd', '_raw_params'], subfolder: 'files' }],
  ['ansible.builtin.include_vars', { options: ['file', '_raw_params'], subfolder: 'vars' }],
]);

const FILE_LOOKUP = /\b(?:lookup|query|q)\(\s*["'](?:ansible\.builtin\.)?(file|template)["']\s*,\s*["']([^"'{]+)["']\s*\)/g;

export function missingFile(what: string, name: string, candidates: readonly string[]): string {
  const neighbours = [...new Set(candidates.map((path) => dirname(path)))].flatMap((folder) =>
    inspectPath(folder)?.isDirectory() ? readdirSync(folder) : [],
  );
  return `The ${what} '${name}' was not found.${didYouMean(basename(name), neighbours)}`;
}

function templatesIn(value: Value): TemplateText[] {
  if (value instanceof TemplateText) return [value];
  return Array.isArray(value) || isDict(value) ? [...value.values()].flatMap(templatesIn) : [];
}

/** Checks that the controller has the files that tasks name. */
export class FileCheck {
  readonly #findings: Findings;
  /** The last parts of the paths that tasks write to, since an earlier task may make a file. */
  readonly #written = new Set<string>();

  constructor(findings: Findings, tasks: readonly Placed[]) {
    this.#findings = findings;
    for (const {
      task: {
        action: { args },
      },
    } of tasks)
      for (const name of ['dest', 'path', 'creates']) this.#written.add(basename(str(args.get(name) ?? '')));
  }

  /** Gives the template files that the task renders. */
  check({ task, play }: Placed, module: string, args: Dict, controller: Controller): string[] {
    const find = (subfolder: string, name: string, origin: Origin | undefined, isCertain: boolean): string[] => {
      const path = controller.findFile(subfolder, name);
      if (path) return subfolder === 'templates' && inspectPath(path)?.isFile() ? [path] : [];
      const message = missingFile(subfolder === 'templates' ? 'template' : 'file', name, controller.candidates(subfolder, name));
      const mayBeMade =
        (subfolder === 'files' && this.#written.has(basename(name))) || (isAbsolute(name) && !name.startsWith(`${task.role?.path}/`));
      const isError = isCertain && !mayBeMade && !task.keywords.has('ignore_errors');
      this.#findings.add(isError ? 'error' : 'warning', 'file', { message, origin });
      return [];
    };
    const lookedUp = templatesIn([args, task.loop?.value ?? null]).flatMap(({ source, origin }) =>
      [...source.matchAll(FILE_LOOKUP)].flatMap(([, lookup, name]) => find(`${lookup}s`, name!, origin, !/\bif\b|default/.test(source))),
    );
    const source = SOURCES.get(module);
    const option = source?.options.find((name) => args.has(name));
    const flag = (name: string, fallback: boolean): boolean | undefined =>
      args.has(name)
        ? toBoolean(args.get(name)!)
        : task.moduleDefaults.length > 0 || task.action.moreArgs instanceof TemplateText
          ? undefined
          : fallback;
    if (!source || !option || source.isLocal?.(flag) === false) return lookedUp;
    const names = plainNames(args.get(option), task, play.directory) ?? [];
    const paths =
      module === 'ansible.builtin.script' ? names.map((line) => splitArguments(line)[0]?.replace(/^(["'])(.*)\1$/, '$2') ?? '') : names;
    return [
      ...lookedUp,
      ...paths.flatMap((name) => find(source.subfolder, name.trim(), originOf(task.action.args, option) ?? task.origin, true)),
    ];
  }
}
