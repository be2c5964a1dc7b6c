import { join } from 'node:path';
import { inspectPath } from '../config/paths.ts';
import type { Controller } from '../engine/controller.ts';
import type { Project } from '../engine/project.ts';
import { orElse } from '../engine/task-info.ts';
import { isAllTemplate } from '../engine/task-view.ts';
import type { Origin } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { Keyword } from '../playbook/model.ts';
import type { Mention, Syntax } from '../template/contracts.ts';
import { mentions } from '../template/mentions.ts';
import { defaultSearchPath } from '../template/template-files.ts';
import { str } from '../values/text.ts';
import { isDict, TemplateText, type Value } from '../values/value.ts';
import { missingFile } from './check-files.ts';
import type { PluginCheck } from './check-plugins.ts';
import type { Definitions } from './definitions.ts';
import { classicTypeOf } from './dialects.ts';
import type { Findings } from './findings.ts';

/** Finds the faults of templates, and of the variables that they lead to. */
export class TemplateCheck {
  readonly #project: Project;
  readonly #findings: Findings;
  readonly #definitions: Definitions;
  readonly #plugins: PluginCheck;
  readonly #parsed = new Map<string, Mention[]>();
  /** The variables whose definitions have been checked, and whether only for a read that has a default. */
  readonly #reached = new Map<string, boolean>();
  /** An undefined variable is named once in each file. */
  readonly #reported = new Set<string>();
  readonly #hints = new Map<string, string>();

  constructor(project: Project, findings: Findings, definitions: Definitions, plugins: PluginCheck) {
    this.#project = project;
    this.#findings = findings;
    this.#definitions = definitions;
    this.#plugins = plugins;
  }

  inValue(value: Value | undefined): Mention[] {
    if (value instanceof TemplateText) return this.#inText(value);
    if (isDict(value)) return [...value].flatMap((pair) => pair.flatMap((part) => this.inValue(part)));
    return Array.isArray(value) ? value.flatMap((item) => this.inValue(item)) : [];
  }

  inCondition({ value, origin }: Keyword): Mention[] {
    if (typeof value !== 'string' && !(value instanceof TemplateText)) return [];
    const text = str(value);
    const parse = (): Mention[] => mentions(text, { expression: true, origin: { line: 1, ...origin, file: origin?.file ?? '' } });
    if (typeof value === 'string') return text.trim() === '' ? [] : this.#parse(`when ${text}`, origin, parse);
    // Before 2.19 a condition such as `x == {{ y }}` was rendered first.
    return [...(isAllTemplate(value) ? [] : orElse(parse, [])), ...this.#parse(text, origin, () => mentions(text, { origin }))];
  }

  /** A template file, with those that it includes. */
  inFile(
    file: string,
    controller: Controller,
    syntax?: Syntax,
    seen = new Set<string>(),
    folders = defaultSearchPath(controller, file),
  ): Mention[] {
    if (seen.has(file)) return [];
    seen.add(file);
    const found = this.#parse(JSON.stringify(syntax ?? null), { file }, () => {
      const text = new TextDecoder().decode(controller.readFile(file));
      if (!syntax) return mentions(text, { origin: { file } });
      this.#project.templates.compile({ text, kind: 'file', file, syntax });
      return [];
    });
    return found.flatMap((mention) => {
      if (mention.kind !== 'template') return [mention];
      const candidates = folders.map((folder) => join(folder, mention.name));
      const included = candidates.find((path) => inspectPath(path)?.isFile());
      if (included) return this.inFile(included, controller, syntax, seen, folders);
      if (!mention.guarded)
        this.#findings.add('error', 'file', { message: missingFile('template', mention.name, candidates), origin: mention.origin });
      return [];
    });
  }

  /** Takes the mentions of one task or definition. A variable that any of them tests or gives a default is taken to be optional in all. */
  check(found: readonly Mention[], isLocal: (name: string) => boolean): void {
    const pending = [{ found, guards: found, isLocal, isOptional: false }];
    for (const group of pending) {
      const optional = new Set(
        [...group.found, ...group.guards].flatMap(({ kind, name, guarded }) => (kind === 'variable' && guarded ? [name] : [])),
      );
      for (const { kind, name, origin, guarded } of group.found) {
        if (kind !== 'variable') {
          if (kind !== 'template') this.#plugins.checkFunction(kind, name, origin, guarded);
          continue;
        }
        const isOptional = group.isOptional || optional.has(name);
        if (!isOptional && !group.isLocal(name) && !this.#definitions.has(name)) this.#reportUndefined(name, origin);
        if (this.#reached.get(name) === false || (this.#reached.has(name) && isOptional)) continue;
        this.#reached.set(name, isOptional);
        for (const value of this.#definitions.valuesOf(name)) {
          pending.push({
            found: this.inValue(value),
            guards: group.found,
            isLocal: (inner) => this.#definitions.loopVariables.has(inner),
            isOptional,
          });
        }
      }
    }
  }

  #reportUndefined(name: string, origin: Origin | undefined): void {
    if (this.#reported.has(`${origin?.file} ${name}`)) return;
    this.#reported.add(`${origin?.file} ${name}`);
    if (!this.#hints.has(name)) this.#hints.set(name, didYouMean(name, this.#definitions.names()));
    const message =
      this.#definitions.loopVariables.has(name) || name === 'item'
        ? `'${name}' is used outside a loop that sets it.`
        : `Nothing defines the variable '${name}'.${this.#hints.get(name)}`;
    this.#findings.add('warning', 'variable', { message, origin });
  }

  #inText({ source, origin }: TemplateText): Mention[] {
    return this.#parse(source, origin, () => {
      // Without a line, `mentions` would take the text for a whole file.
      const found = mentions(source, { origin: origin && { line: 1, ...origin } });
      const type = classicTypeOf(source);
      const message = `This template gives text in the current dialect, and a ${type} in the classic one, as up to Ansible 2.18.`;
      if (type)
        this.#findings.add('warning', 'dialect', { message, origin, help: 'Write the value as one expression inside {{ }}, or as YAML.' });
      return found;
    });
  }

  #parse(text: string, origin: Origin | undefined, parse: () => Mention[]): Mention[] {
    const key = `${origin?.file}:${origin?.line} ${text}`;
    if (!this.#parsed.has(key)) this.#parsed.set(key, this.#findings.attempt('syntax', origin, parse) ?? []);
    return this.#parsed.get(key)!;
  }
}
