import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { openSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folderWith } from '../../support/playbook.ts';

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** OpenShift's own kinds, as custom resources that store whatever they are given. */
const OPENSHIFT_KINDS = [
  ['project', 'Project', 'projects', 'Cluster'],
  ['security', 'SecurityContextConstraints', 'securitycontextconstraints', 'Cluster'],
  ['template', 'Template', 'templates', 'Namespaced'],
].map(([area, kind, plural, scope]) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${area}.openshift.io` },
  spec: {
    group: `${area}.openshift.io`,
    scope,
    names: { kind, plural },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
}));

/** Starts etcd and kube-apiserver on loopback. There are no controllers, so objects stay as they are written. */
export async function startApiServer() {
  const folder = folderWith({
    tokens: 'test-token,tester,1,system:masters\n',
    'signing.key': generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }),
  });
  const [client, peer, port] = await freePorts(3);
  const etcd = `http://127.0.0.1:${client}`;
  const log = openSync(join(folder, 'log'), 'a');
  const start = (program, flags) =>
    spawn(
      program,
      Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`),
      { cwd: folder, stdio: ['ignore', log, log] },
    );
  const children = [
    start('etcd', { 'listen-client-urls': etcd, 'advertise-client-urls': etcd, 'listen-peer-urls': `http://127.0.0.1:${peer}` }),
    start('kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': '.',
      'endpoint-reconciler-type': 'none',
      'token-auth-file': 'tokens',
      'authorization-mode': 'RBAC',
      'service-cluster-ip-range': '10.96.0.0/16',
      'service-account-issuer': 'test',
      'service-account-key-file': 'signing.key',
      'service-account-signing-key-file': 'signing.key',
      'disable-admission-plugins': 'ServiceAccount,StorageObjectInUseProtection',
    }),
  ];
  const stop = () => children.forEach((child) => child.kill('SIGKILL'));
  process.prependListener('exit', stop);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'tester' } }],
      clusters: [
        { name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': join(folder, 'apiserver.crt') } },
      ],
      users: [{ name: 'tester', user: { token: 'test-token' } }],
    }),
  );
  const kubectl = (args, input) =>
    execFileSync('kubectl', [`--kubeconfig=${kubeconfig}`, `--cache-dir=${folder}/cache`, ...args], {
      input,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  for (const deadline = Date.now() + 120_000; ; await sleep(500)) {
    try {
      kubectl(['get', '--raw=/readyz']);
      kubectl(['get', 'namespace', 'default', 'kube-system']);
      break;
    } catch (error) {
      if (Date.now() < deadline && children.every((child) => child.exitCode === null)) continue;
      stop();
      throw new Error(`The API server did not start: ${readFileSync(join(folder, 'log'), 'utf8').slice(-2000)}`, { cause: error });
    }
  }
  const create = (items) => kubectl(['create', '--validate=false', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  create(OPENSHIFT_KINDS);
  kubectl(['wait', '--for=condition=Established', '--timeout=60s', 'customresourcedefinitions', '--all']);
  return { kubeconfig, kubectl, create, stop, get: (...args) => JSON.parse(kubectl(['get', '--output=json', ...args])) };
}
