import type { Collector } from './collector.ts';
import { assignments } from './distribution.ts';
import { words } from './survey.ts';

export const apparmor: Collector = {
  name: 'apparmor',
  minimal: true,
  probes: [{ exists: ['/sys/kernel/security/apparmor'] }],
  collect: ({ seen }) => ({ apparmor: { status: seen.exists('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' } }),
};

export const selinux: Collector = {
  name: 'selinux',
  minimal: true,
  probes: [{ files: ['/sys/fs/selinux/enforce', '/sys/fs/selinux/policyvers', '/etc/selinux/config'] }],
  collect({ seen }) {
    const enforce = seen.text('/sys/fs/selinux/enforce');
    const config = seen.text('/etc/selinux/config');
    if (enforce === undefined || config === undefined) return { selinux: { status: 'disabled' }, selinux_python_present: true };
    const { SELINUX, SELINUXTYPE } = assignments(config);
    const state = {
      status: 'enabled',
      policyvers: Number(seen.text('/sys/fs/selinux/policyvers')) || 'unknown',
      config_mode: SELINUX?.toLowerCase() ?? 'unknown',
      mode: enforce === '1' ? 'enforcing' : 'permissive',
      type: SELINUXTYPE ?? 'targeted',
    };
    return { selinux: state, selinux_python_present: true };
  },
};

export const fips: Collector = {
  name: 'fips',
  minimal: true,
  probes: [{ files: ['/proc/sys/crypto/fips_enabled'] }],
  collect: ({ seen }) => ({ fips: seen.text('/proc/sys/crypto/fips_enabled') === '1' }),
};

export const capabilities: Collector = {
  name: 'caps',
  aliases: ['system_capabilities', 'system_capabilities_enforced'],
  minimal: true,
  probes: [{ script: 'has capsh && { part caps; capsh --print; }' }],
  collect({ seen }) {
    const current = /^Current:(.*)/m.exec(seen.output('caps') ?? '')?.[1]?.trim();
    if (current === undefined) return { system_capabilities_enforced: 'N/A', system_capabilities: 'N/A' };
    if (current === '=ep') return { system_capabilities_enforced: 'False', system_capabilities: [] };
    return {
      system_capabilities_enforced: 'True',
      system_capabilities: current
        .split('=')[1]
        ?.split(',')
        .map((name) => name.trim()),
    };
  },
};

const KEY_TYPES = ['dsa', 'rsa', 'ecdsa', 'ed25519'];
const keyFiles = (type: string) => ['/etc/ssh', '/etc/openssh', '/etc'].map((folder) => `${folder}/ssh_host_${type}_key.pub`);

export const hostKeys: Collector = {
  name: 'ssh_pub_keys',
  aliases: ['ssh_host_pub_keys', ...KEY_TYPES.map((type) => `ssh_host_key_${type}_public`)],
  minimal: true,
  probes: [{ files: KEY_TYPES.flatMap(keyFiles) }],
  collect: ({ seen }) =>
    Object.fromEntries(
      KEY_TYPES.flatMap((type) => {
        const [keyType, key] = words(
          keyFiles(type)
            .map((path) => seen.text(path))
            .find(Boolean),
        );
        return [
          [`ssh_host_key_${type}_public`, key],
          [`ssh_host_key_${type}_public_keytype`, keyType],
        ];
      }),
    ),
};
