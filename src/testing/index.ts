/// <reference types="node" preserve="true" />
export { checkModule } from './check-module.ts';
export type { HostScript, ModuleArguments, ModuleRun, ModuleUnderTest, RunFlags } from './test-host.ts';
export { runModule, TestHost } from './test-host.ts';
