import { change, defineModule, fail, type Host, unchanged } from 'tsible/sdk';
import { flag, mustRun, runTool } from '../steps.ts';
import { type Args, options } from './options.ts';
import { ruleWords } from './rule.ts';

/** The command that brings one firewall into line, if it needs one. An empty one stands for a change that is not allowed. */
async function commandFor(host: Host, args: Args, version: 'ipv4' | 'ipv6'): Promise<string[] | undefined> {
  const command = (action: string, ...rest: string[]) =>
    [
      version === 'ipv4' ? 'iptables' : 'ip6tables',
      ...flag('-w', args.wait || undefined),
      '-t',
      args.table,
      action,
      args.chain ?? [],
      rest,
    ].flat();
  if (args.flush) return command('-F');
  if (args.policy) {
    const { stdout } = await mustRun(host, command('-L', '--numeric'));
    const current = /^.*\(policy ([A-Z]+)\)/.exec(stdout)?.[1] ?? fail("Can't detect current policy");
    return current === args.policy ? undefined : command('-P', args.policy);
  }
  const rule = ruleWords(args, version);
  const wanted = args.state === 'present';
  const { rc, stderr } = await runTool(host, rule.length > 0 ? command('-C', ...rule) : command('-L', '--numeric'));
  // A firewall that could not be read must not pass for one without the rule.
  if (rc === 4 || /Permission denied/.test(stderr)) fail(stderr.trim(), { rc });
  if ((rc === 0) === wanted) return undefined;
  if (rule.length === 0) return args.chain_management ? command(wanted ? '-N' : '-X') : [];
  if (!wanted) return command('-D', ...rule);
  return args.action === 'insert' ? command('-I', ...(args.rule_num ? [args.rule_num] : []), ...rule) : command('-A', ...rule);
}

export default defineModule({
  name: 'iptables',
  summary: "Add or remove a rule or a chain of the running firewall, or set a chain's policy.",
  options,
  mutuallyExclusive: [
    ['set_dscp_mark', 'set_dscp_mark_class'],
    ['flush', 'policy'],
  ],
  requiredBy: { set_dscp_mark: ['jump'], set_dscp_mark_class: ['jump'] },
  requiredIf: [
    { option: 'jump', value: 'TEE', requires: ['gateway'] },
    { option: 'jump', value: 'tee', requires: ['gateway'] },
    { option: 'flush', value: false, requires: ['chain'] },
  ],
  returns: { rule: "The rule, in iptables' words." },
  examples: `- iptables:
    chain: INPUT
    protocol: tcp
    destination_port: 22
    jump: ACCEPT`,

  async plan({ args: given, host }) {
    const { ip_version, table, chain = null, flush, state, chain_management, wait = null } = given;
    const logs = Boolean(given.log_prefix || given.log_level);
    if (logs && (given.jump ?? 'LOG') !== 'LOG') fail('Logging options can only be used with the LOG jump target.');
    const args = logs ? { ...given, jump: 'LOG' } : given;
    const versions = ip_version === 'both' ? (['ipv4', 'ipv6'] as const) : [ip_version];
    const result = { ip_version, table, chain, flush, rule: ruleWords(given, versions[0]).join(' '), state, chain_management, wait };
    const commands = (await Promise.all(versions.map((version) => commandFor(host, args, version)))).filter(
      (command) => command !== undefined,
    );
    if (commands.length === 0) return unchanged(result);
    return change({
      result,
      async apply() {
        for (const command of commands) if (command.length > 0) await mustRun(host, command);
      },
    });
  },
});
