import { userInfo } from 'node:os';
import type { Config } from '../config/config.ts';
import { TsibleError } from '../errors/errors.ts';
import type { PromptRequest } from '../sdk/module.ts';
import type { Value } from '../values/value.ts';
import { becomeFor } from './become/methods.ts';
import { becomeSettings } from './become/settings.ts';
import { DescriptorBudget } from './descriptor-budget.ts';
import { Link } from './link.ts';
import { OutputAllowance } from './session/call.ts';
import { type ConnectionKeywords, HostSettings } from './settings.ts';
import type { Shell } from './shell.ts';
import type { SshFleet } from './ssh/fleet.ts';
import { sshSettings } from './ssh/settings.ts';
import { type Destination, type ShellUser, TaskShell } from './task-shell.ts';
import { CHILD_DESCRIPTORS } from './transports/child-channel.ts';
import { containerEndpoint, CONTAINER_CONNECTIONS } from './transports/containers.ts';
import { localTransport } from './transports/local.ts';
import type { Endpoint } from './transports/transport.ts';

/** What flags give. The two for file transfer have nothing to act on, since files travel in the shell session. */
export interface ConnectionOptions {
  readonly password?: string;
  readonly becomePassword?: string;
  readonly sshCommonArgs?: string;
  readonly sshExtraArgs?: string;
  readonly sftpExtraArgs?: string;
  readonly scpExtraArgs?: string;
}

/** The run, as its connections see it. */
export interface ConnectionContext {
  readonly config: Config;
  readonly options: ConnectionOptions;
  prompt?(request: PromptRequest): Promise<string | undefined>;
  message(text: string, verbosity: number, host?: string): void;
  warn(text: string): void;
  markSecret(text: string): void;
}

export interface ShellRequest extends ShellUser {
  /** The target's variable, resolved. */
  variable(name: string): Value | undefined;
  readonly implicitLocalhost: boolean;
  readonly keywords: ConnectionKeywords;
  readonly withoutBecome?: boolean;
  /** The playbook's folder, where local shells start. */
  readonly directory: string;
}

const SSH_NAMES = new Set(['ssh', 'smart', 'paramiko', 'paramiko_ssh']);
const COLLECTION = /^(ansible\.(builtin|legacy)|community\.(docker|general|okd|kubernetes)|containers\.podman|kubernetes\.core)\./;

function controllerUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}

/** All of a run's connections. Hosts that have the same settings share one. */
export class Connections {
  readonly #context: ConnectionContext;
  readonly #links = new Map<string, Link>();
  readonly #budget = new DescriptorBudget();
  readonly #allowance = new OutputAllowance();
  #fleet: Promise<SshFleet> | undefined;
  #controllerUser: string | undefined;

  constructor(context: ConnectionContext) {
    this.#context = context;
  }

  /** It reads its settings and connects only when first used. */
  shell(request: ShellRequest): Shell {
    return new TaskShell(request, () => this.#destination(request));
  }

  /** Starts connecting now. Whatever goes wrong is left for the first task to meet. */
  warm(request: ShellRequest): void {
    try {
      if (this.#links.size * CHILD_DESCRIPTORS.channel < this.#budget.free) this.#destination(request).pool.warm();
    } catch {
      // The task that uses these settings reports their fault.
    }
  }

  /** Stops running commands and removes temporary folders. */
  async close(): Promise<void> {
    await Promise.all([...this.#links.values()].map((link) => link.retire()));
    (await this.#fleet)?.close();
  }

  #destination(request: ShellRequest): Destination {
    const { config, options } = this.#context;
    const { keywords } = request;
    const settings = new HostSettings(config, (name) => request.variable(name));
    const given = request.implicitLocalhost ? 'local' : keywords.connection;
    const connection = (settings.text({ variables: ['connection'], given, general: 'DEFAULT_TRANSPORT' }) ?? '').replace(COLLECTION, '');
    const endpoint = this.#endpoint(connection, settings, request);
    let link = this.#links.get(endpoint.key);
    if (!link) this.#links.set(endpoint.key, (link = new Link(endpoint.load, this.#budget, this.#allowance)));

    const become = request.withoutBecome
      ? undefined
      : becomeSettings(settings, { keywords, login: endpoint.login, password: options.becomePassword });
    const executable = settings.text({ variables: ['shell_executable'], general: 'DEFAULT_EXECUTABLE' }) || '/bin/sh';
    const pool = link.pool(become ? executable + JSON.stringify(become) : executable, () => {
      if (become?.password) this.#context.markSecret(become.password);
      return { executable, become: become && becomeFor(become), timeout: endpoint.timeout ?? config.get('DEFAULT_TIMEOUT') };
    });
    if (!pool.open) request.defer?.();
    return { connection: SSH_NAMES.has(connection) ? 'ssh' : connection, target: endpoint.target, pool, settings };
  }

  #endpoint(connection: string, settings: HostSettings, request: ShellRequest): Endpoint {
    const { config, options } = this.#context;
    if (connection === 'local') {
      const load = () => localTransport(request.directory, config.env);
      const timeout = settings.integer({ variables: ['local_become_success_timeout'] });
      return { key: `local ${request.directory}`, target: 'local', login: (this.#controllerUser ??= controllerUser()), timeout, load };
    }
    if (SSH_NAMES.has(connection)) {
      const ssh = sshSettings(settings, request, options);
      const load = async () => {
        const fleet = await (this.#fleet ??= import('./ssh/fleet.ts').then(({ SshFleet }) => new SshFleet(this.#context)));
        return fleet.transport(ssh, request.name);
      };
      return { key: JSON.stringify(ssh), target: `${ssh.host}:${ssh.port ?? 22}`, login: ssh.user, timeout: ssh.timeout, load };
    }
    const endpoint = containerEndpoint(connection, settings, request, (secret) => this.#context.markSecret(secret));
    if (endpoint) return endpoint;
    throw new TsibleError(`the connection plugin '${connection}' was not found`, {
      help: `The connections are ${['ssh', 'local', ...CONTAINER_CONNECTIONS].join(', ')}.`,
    });
  }
}
