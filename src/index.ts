/// <reference types="node" preserve="true" />
export { type Diagnostic, ExitCode, type Origin, TsibleError } from './errors/errors.ts';
export * from './library/load-inventory.ts';
export type { ProjectOptions, Settings } from './library/options.ts';
export * from './library/render-template.ts';
export * from './library/run-playbook.ts';
export type { HostStats, PlainTask, PlaybookEvent, PlayInfo, Status } from './sdk/output.ts';
export type { Plain, PlainObject } from './values/plain.ts';
