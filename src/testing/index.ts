/// <reference types="node" preserve="true" />
export { checkModule } from './check-module.ts';
export { type HostScript, type ModuleArguments, type ModuleRun, type ModuleUnderTest, type RunFlags, runModule, TestHost } from './test-host.ts';
