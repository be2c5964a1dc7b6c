import { createHash, randomUUID } from 'node:crypto';
import { accessSync, constants, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { inspectPath } from '../../config/paths.ts';
import { messageOf, OptionsError, summarize, TsibleError } from '../../errors/errors.ts';
import type { Output, OutputContext } from '../output.ts';
import page from './page.html' with { type: 'text' };
import { RunRecord } from './run-record.ts';

/** The run is data in the page, and the page's one script puts it on show as text. No other script may run. */
function pageFor(run: object): string {
  const script = /<script>(.*)<\/script>/s.exec(page)![1]!;
  const data = JSON.stringify(run).replaceAll('<', '\\u003c');
  return page.replace('SCRIPT_DIGEST', createHash('sha256').update(script).digest('base64')).replace('RUN_DATA', () => data);
}

/** Known before the run, when a mistake costs nothing. */
function checkDestination(path: string): void {
  // A forgotten value would make the playbook the report.
  if (!/\.html?$/i.test(path)) throw new OptionsError(`The report's name must end in .html: ${path}`);
  try {
    if (inspectPath(path)?.isFile() === false) throw new Error('it is not a regular file');
    accessSync(`${dirname(path)}/`, constants.W_OK);
  } catch (error) {
    throw new OptionsError(`The report cannot be written to ${path}: ${messageOf(error)}`);
  }
}

/** Writes one page about the run, however it ends. */
export function reportOutput(context: OutputContext, file: string): Output {
  const path = resolve(context.config.cwd, file);
  checkDestination(path);
  const record = new RunRecord(context);

  const write = (fault: string | undefined) => {
    process.off('exit', onExit);
    const draft = `${path}.${randomUUID()}.tmp`;
    try {
      writeFileSync(draft, pageFor(record.finish(fault)), { mode: 0o600, flag: 'wx' });
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw new TsibleError(`The report could not be written to ${path}: ${messageOf(error)}`);
    }
  };
  // A second Ctrl-C exits without closing the outputs.
  const onExit = () => write('The run was ended at once.');
  process.on('exit', onExit);
  return { handle: (event) => record.handle(event), close: (fault) => write(fault && summarize(fault)) };
}
