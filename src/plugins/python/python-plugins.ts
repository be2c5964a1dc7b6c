import { TsibleError } from '../../errors/errors.ts';
import type { Module } from '../../sdk/module.ts';
import type { LookupFunction, TemplateFunction } from '../../template/contracts.ts';
import type { Kind, Located } from '../find/located.ts';

function refuse({ kind, fullName, file }: Located): never {
  throw new TsibleError(`The ${kind} plugin '${fullName}' (${file}) is written in Python, which is not supported.`);
}

export class PythonPlugins {
  constructor(_services: object) {}
  readonly namesIn = (_kind: Kind, _file: string): string[] | undefined => undefined;
  readonly pathsChanged = (): void => {};
  readonly function: (found: Located) => TemplateFunction = (found) => ({ call: () => refuse(found) });
  readonly lookup: (found: Located) => LookupFunction = (found) => ({ call: () => refuse(found) });
  readonly action: (found: Located) => Module = refuse;
  async close(): Promise<void> {}
}
