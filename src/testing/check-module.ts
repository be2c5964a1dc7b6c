import { AssertionError } from 'node:assert';
import { type HostScript, type ModuleArguments, type ModuleRun, type ModuleUnderTest, withTestHost } from './test-host.ts';

function refuse(message: string): never {
  throw new AssertionError({ message, stackStartFn: refuse });
}

function expectSuccess(name: string, run: ModuleRun): ModuleRun {
  if (run.status === 'failed' || run.status === 'unreachable') refuse(`${name} failed: ${JSON.stringify(run.result['msg'])}`);
  return run;
}

function expectUntouched(fault: string, { touched }: ModuleRun): void {
  if (touched.length > 0) refuse(`${fault}: ${touched.join(', ')}`);
}

/**
 * Runs a module in check mode, for real, and again. It throws unless check mode changes nothing and foresees the real run,
 * a change is reported as one, and the second run finds nothing to do. It gives the first real run.
 */
export function checkModule(module: ModuleUnderTest, args: ModuleArguments = {}, script: HostScript = {}): Promise<ModuleRun> {
  return withTestHost(script, async (host) => {
    const foreseen = expectSuccess('The run in check mode', await host.run(module, args, { check: true }));
    expectUntouched('Check mode changed', foreseen);

    const first = expectSuccess('The first run', await host.run(module, args));
    if (first.status !== 'changed') expectUntouched('The first run reported no change, but changed', first);
    if (foreseen.status !== 'skipped' && foreseen.status !== first.status) {
      refuse(`Check mode reported '${foreseen.status}', but the real run '${first.status}'.`);
    }

    const second = expectSuccess('The second run', await host.run(module, args));
    if (second.status === 'changed') refuse('The module is not idempotent: the second run reported a change.');
    expectUntouched('The module is not idempotent: the second run changed', second);
    return first;
  });
}
