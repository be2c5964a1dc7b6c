import { setTimeout as sleep } from 'node:timers/promises';
import { TsibleError } from '../errors/errors.ts';
import type { DescriptorBudget, Evictable } from './descriptor-budget.ts';
import type { OutputAllowance } from './session/call.ts';
import { ShellPool } from './session/shell-pool.ts';
import type { Route } from './session/start-shell.ts';
import type { Channel, ChannelEnd, ChannelOptions, Transport } from './transports/transport.ts';

/** One login on one machine: its transport, which is loaded when first used, and a pool of shells for each user. */
export class Link implements Transport, Evictable {
  descriptors = { connection: 0, channel: 0 };
  readonly allowance: OutputAllowance;
  readonly #load: () => Transport | Promise<Transport>;
  readonly #budget: DescriptorBudget;
  readonly #pools = new Map<string, ShellPool>();
  #loading: Promise<Transport> | undefined;
  #transport: Transport | undefined;
  #connectionPaid: Promise<number> | undefined;
  #opening = 0;
  #retired = false;

  constructor(load: () => Transport | Promise<Transport>, budget: DescriptorBudget, allowance: OutputAllowance) {
    this.allowance = allowance;
    this.#load = load;
    this.#budget = budget;
  }

  /** How many more channels fit without closing anything. */
  get spareChannels(): number {
    return this.descriptors.channel === 0 ? Infinity : Math.floor(this.#budget.free / this.descriptors.channel / 2);
  }

  pool(key: string, route: () => Route): ShellPool {
    let pool = this.#pools.get(key);
    if (!pool) this.#pools.set(key, (pool = new ShellPool(this, route())));
    return pool;
  }

  async open(argv: readonly string[], options?: ChannelOptions): Promise<Channel> {
    this.#opening++;
    try {
      const transport = (this.#transport ??= await (this.#loading ??= Promise.resolve(this.#load())));
      const { connection, channel: cost } = (this.descriptors = transport.descriptors);
      await (this.#connectionPaid ??= this.#budget.take(connection, options?.urgent).then(() => connection));
      await this.#budget.take(cost, options?.urgent);
      return await this.#openPaid(transport, argv, options);
    } finally {
      this.#opening--;
    }
  }

  blame(end: ChannelEnd, output: string): Error | undefined {
    return this.#transport?.blame?.(end, output);
  }

  rest(): void {
    this.#budget.rest(this);
  }

  evict(): boolean {
    const pools = [...this.#pools.values()];
    const idle = pools.filter((pool) => pool.open && !pool.busy);
    if (this.#opening === 0 && !pools.some((pool) => pool.busy)) {
      void this.reset();
      return idle.length > 0 || this.#connectionPaid !== undefined;
    }
    if (this.descriptors.channel === 0) return false;
    for (const pool of idle) void pool.close();
    return idle.length > 0;
  }

  /** Ends the shells and the connection. They open again when next used. */
  async reset(renewing = false): Promise<void> {
    const pools = [...this.#pools.values()];
    await Promise.all(pools.map((pool) => pool.close()));
    if (this.#retired || !pools.some((pool) => pool.open)) this.close(renewing);
  }

  /** `reset`, once other hosts' tasks that share the link have had their replies. */
  async renew(owner: string): Promise<void> {
    while ([...this.#pools.values()].some((pool) => pool.servesOthers(owner))) await sleep(10);
    await this.reset(true);
  }

  /** Ends the idle shells of ordinary users, since an account cannot be removed or moved while it has a process. */
  async vacate(except: ShellPool): Promise<void> {
    const pools = [...this.#pools.values()].filter((pool) => pool !== except && pool.awaitsExit && !pool.busy);
    await Promise.all(pools.map((pool) => pool.close()));
  }

  get hasGuests(): boolean {
    for (const pool of this.#pools.values()) if (pool.awaitsExit && pool.open) return true;
    return false;
  }

  /** Ends them for good. */
  retire(): Promise<void> {
    this.#retired = true;
    return this.reset();
  }

  close(renewing = false): void {
    this.#transport?.close(renewing);
    const paid = this.#connectionPaid;
    this.#connectionPaid = undefined;
    void paid?.then((count) => this.#budget.give(count));
  }

  async #openPaid(transport: Transport, argv: readonly string[], options?: ChannelOptions): Promise<Channel> {
    let owed = transport.descriptors.channel;
    const refund = (): void => {
      if (owed > 0) this.#budget.give(owed);
      owed = 0;
    };
    try {
      if (this.#retired && !options?.urgent) throw new TsibleError('The run has ended.');
      const channel = await transport.open(argv, options);
      const close = (): void => {
        channel.close();
        refund();
      };
      return { ...channel, close };
    } catch (error) {
      refund();
      throw error;
    }
  }
}
