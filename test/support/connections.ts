import * as assert from 'uvu/assert';
import { loadConfig } from '../../src/config/config.ts';
import { Connections } from '../../src/host/connections.ts';
import { folderWith } from './playbook.ts';

/** Calls `use` with the connections of one run, and closes them. Variables are named without `ansible_`. */
export async function withConnections(shared, use, { env = {}, options = {}, prompt } = {}) {
  const folder = folderWith();
  const said = { messages: [], warnings: [], secrets: [] };
  // A busy machine must not pass for a silent host.
  const base = { PATH: process.env.PATH, HOME: folder, ANSIBLE_SSH_CONTROL_PATH_DIR: folder, ANSIBLE_TIMEOUT: '60' };
  const connections = new Connections({
    config: loadConfig({ cwd: folder, env: { ...base, ...env } }),
    options,
    prompt,
    message: (text) => said.messages.push(text),
    warn: (text) => said.warnings.push(text),
    markSecret: (text) => said.secrets.push(text),
  });
  const shell = (own = {}, request = {}) =>
    connections.shell({
      name: 'node1',
      owner: 'node1',
      variable: (name) => ({ ...shared, ...own })[name.replace('ansible_', '')],
      implicitLocalhost: false,
      keywords: {},
      environment: () => ({}),
      directory: folder,
      ...request,
    });
  try {
    return await use(shell, said);
  } finally {
    await connections.close();
  }
}

/** The output of some shell text, which must succeed. */
export async function output(shell, text) {
  const { rc, stdout, stderr } = await shell.exec(['sh', '-c', text]);
  assert.is(rc, 0, stderr);
  return stdout.trimEnd();
}

export async function assertFails(promise, pattern, type = Error) {
  const error = await promise.then(
    () => assert.unreachable(`Expected a failure that matches ${pattern}.`),
    (caught) => caught,
  );
  assert.ok(pattern.test(error.message), `'${error.message}' does not match ${pattern}`);
  assert.instance(error, type);
}
